import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readJsonObject } from '../../config/parse.ts';
import { maskText } from '../../config/secrets.ts';
import { isTrusted, type TrustRequest, trustedPath } from '../../config/trust.ts';
import { attempt, type Diagnostic, fail } from '../../diagnostics/diagnostic.ts';
import { PROJECT_FILES } from '../../workspace/paths.ts';
import { statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Built when first needed, since every start loads this file and few read a channel. */
const ChannelFile = z.lazy(() => {
  const url = z
    .string()
    .trim()
    .pipe(z.url({ protocol: /^https?$/ }));
  const bot = { url, secret: z.string().trim().optional() };

  return z.discriminatedUnion('type', [
    z.strictObject({ type: z.literal('feishu'), ...bot }),
    z.strictObject({ type: z.literal('dingtalk'), ...bot }),
    z.strictObject({ type: z.literal('webhook'), url, headers: z.record(z.string(), z.string()).optional() }),
    z.strictObject({ type: z.literal('command'), command: z.string().trim().min(1) }),
  ]);
});

export type Channel = z.output<typeof ChannelFile> & { file: string };

export interface Channels {
  active: Channel[];
  untrusted: TrustRequest[];
  diagnostics: Diagnostic[];
}

/** The user's channels and the project's. Never throws. */
export function readChannels(workspace: Workspace): Channels {
  const found: Channels = { active: [], untrusted: [], diagnostics: [] };
  for (const base of new Set([workspace.system.home, workspace.root])) {
    const [folder, isUsers] = [join(base, PROJECT_FILES.channels), base === workspace.system.home];
    const names = attempt(found.diagnostics, () => (statOf(folder)?.isDirectory() ? readdirSync(folder) : [])) ?? [];
    // SolonCode keeps its chat bindings in a folder of this name.
    for (const name of names.filter((each) => each.endsWith('.json') && !each.endsWith('-bindings.json'))) {
      attempt(found.diagnostics, () => {
        const channel = readChannel(isUsers ? join(folder, name) : trustedPath(workspace, join(folder, name)));
        const request = requestFor(channel);
        if (isUsers || isTrusted(workspace, request)) found.active.push(channel);
        else found.untrusted.push(request);
      });
    }
  }
  return found;
}

function readChannel(file: string): Channel {
  const { data, error } = ChannelFile.safeParse(readJsonObject(file));
  if (data) return { ...data, file };
  const causes = error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ');
  return fail('bad-channel', `This is not a channel (${causes}), so it gets no notice.`, {
    file,
    fix: 'See docs/notices.md.',
  });
}

/** A bot's address is its password, so only the server is shown. */
function requestFor({ file, ...channel }: Channel): TrustRequest {
  const effect =
    channel.type === 'command'
      ? `runs \`${maskText(channel.command)}\` when a loop stops`
      : `sends each loop's goal and outcome to ${new URL(channel.url).origin}`;
  return { effect, file, line: null, unmasked: () => JSON.stringify(channel) };
}
