import { expect, test } from 'vitest';
import { HOSTS } from '../../../src/hosts/hosts.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { sandbox } from '../../support/sandbox.ts';

const LOG = '.solobot/logs/solobot.log';

test.each([
  ['claude', '~/.claude/settings.json', { permissions: { defaultMode: 'auto', allow: [] } }, 'acceptEdits', false],
  ['codex', '~/.codex/config.toml', 'model = "m"\nsandbox_mode = "danger-full-access"\n', 'workspace-write', false],
  ['gemini', '~/.gemini/settings.json', '// Mine\n{ "policyPaths": ["/mine"] }', '--policy=/mine', true],
  ['opencode', 'opencode.json', { permission: { edit: 'deny', bash: { '*': 'ask' } } }, 'npm test', true],
])(
  "a run in %s follows the user's settings, and logs those that it cannot read",
  (host, file, settings, word, added) => {
    const box = sandbox({ [file]: settings, '.solobot/settings.json': {} }, { git: false });
    const work = { workspace: openWorkspace(box.system), commands: ['npm test'], folder: box.base, args: [] };
    const launch = () => JSON.stringify(HOSTS[host].client.allow(work));
    expect([launch().includes(word), box.exists(LOG)]).toEqual([added, false]);
    box.write({ [file]: Buffer.from([0xe9]) });
    expect(launch().includes(word)).toBe(!added);
    expect(box.read(LOG)).toContain('not UTF-8');
  },
);
