import type { Command } from '../../commands/command.ts';
import { describeRequests, openRequests } from '../../commands/trust.ts';
import { grantTrust, type TrustRequest } from '../../config/trust.ts';
import { lines } from '../../diagnostics/text.ts';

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
