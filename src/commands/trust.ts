import { ruleChecks, untrustedCommands } from '../checks/rule-checks.ts';
import { loadConfig } from '../config/config.ts';
import { grantTrust, isTrusted, type TrustRequest, untrustedWarning } from '../config/trust.ts';
import { Failure, fail } from '../diagnostics/diagnostic.ts';
import { bullets, lines } from '../diagnostics/text.ts';
import { readChannels } from '../loop/notify.ts';
import { untrustedAgentFiles } from '../memory/agent-files.ts';
import { loadMemory } from '../memory/memory.ts';
import { listNotes } from '../memory/notes/notes.ts';
import { readPlan, untrustedPlanLinks } from '../plan/plan.ts';
import type { Caller } from '../workspace/caller.ts';
import { displayPath } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command, Input } from './command.ts';

export function describeRequests(workspace: Workspace, requests: TrustRequest[]): string {
  const place = ({ file, line }: TrustRequest) => `${displayPath(workspace, file)}${line ? `:${line}` : ''}`;
  return bullets(requests.map((request) => `${place(request)}: ${request.effect}`));
}

/** Returns once the user trusts every request: by `--trust`, by answering in a terminal, or from before. */
export async function requireTrust(caller: Caller, input: Input, requests: TrustRequest[]): Promise<void> {
  const { workspace, confirm, commandName } = caller;
  const open = requests.filter((request) => !isTrusted(workspace, request));
  // A dry run records no trust, and shows what a real start would ask for.
  if (open.length === 0 || input.flags['dry-run']) return;
  if (!input.flags.trust) {
    const fix = `If you agree to it, add --trust or run ${commandName('trust')}.`;
    if (!confirm) throw new Failure(open.map((request) => ({ ...untrustedWarning(request), severity: 'error', fix })));
    const agreed = await confirm(
      lines("This project's files ask for:", describeRequests(workspace, open), 'Trust them?'),
    );
    if (!agreed) fail('untrusted', 'You did not trust these entries.', { fix: 'Remove them and try again.' });
  }
  await grantTrust(workspace, open);
}

/** Everything in the project that is inactive until the user trusts it. */
export function openRequests(workspace: Workspace): TrustRequest[] {
  const { settings, untrusted, agent } = loadConfig(workspace);
  const memory = loadMemory(workspace, settings);
  return [
    ...untrusted,
    ...agent.untrusted,
    ...untrustedAgentFiles(workspace, agent.resources.mountPools),
    ...memory.untrusted,
    ...memory.nested().untrusted,
    ...listNotes(workspace).untrusted,
    ...readChannels(workspace).untrusted,
    ...untrustedPlanLinks(workspace),
    ...untrustedCommands(workspace, [...readPlan(workspace).items, ...ruleChecks(workspace, settings, 'all').items]),
  ];
}

export const trust: Command = {
  name: 'trust',
  summary: "Trust the commands, links and looser settings in this project's files, as they are now",
  userOnly: true,
  async run({ workspace }) {
    const trusted: TrustRequest[] = [];
    // A linked file can be read only once the link is trusted, and may ask for more.
    for (let open = openRequests(workspace); open.length > 0; open = openRequests(workspace)) {
      await grantTrust(workspace, open);
      trusted.push(...open);
    }
    const text = lines('Trusted, until they change:', describeRequests(workspace, trusted));
    return { data: { trusted }, text: trusted.length > 0 ? text : 'Nothing in this project is waiting for trust.' };
  },
};
