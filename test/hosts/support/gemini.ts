import { delimiter, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { REPO } from '../../support/sandbox.ts';
import { geminiModel } from './gemini-model.ts';
import { call } from './model.ts';

const CLIENTS = join(REPO, 'test/hosts/clients/node_modules/.bin');
const SETTINGS = '~/.gemini/settings.json';

const QUIET = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  // A named model needs no routing request, and this one gets `write_todos`.
  model: { name: 'gemini-2.5-pro' },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
};

const typed = ({ command, args }) => `${command === 'run' ? '/solobot' : `/solobot:${command}`} ${args}`.trim();

export const driver = {
  name: 'gemini',
  package: '@google/gemini-cli',

  async prepare(box, script) {
    const { url, requests, faults } = await geminiModel(script);
    box.write({
      [SETTINGS]: { ...QUIET, ...(box.exists(SETTINGS) && parse(box.read(SETTINGS))) },
      '~/.gemini/trustedFolders.json': { [box.base]: 'TRUST_FOLDER' },
    });
    const PATH = [CLIENTS, box.env.PATH].join(delimiter);
    return { env: { PATH, GEMINI_API_KEY: 'scripted', GOOGLE_GEMINI_BASE_URL: url }, requests, faults };
  },

  write: (box, path, content) => call('write_file', { file_path: box.path(path), content }),
  read: (box, path) => call('read_file', { file_path: box.path(path) }),
  shell: (command) => call('run_shell_command', { command }),
  own: (name, input) => call(`mcp_solobot_${name}`, input),
  delegate: (prompt) => call('invoke_agent', { agent_name: 'generalist', prompt }),

  async converse(box, input, script, { scope = 'user', args = ['--approval-mode', 'yolo'] } = {}) {
    const installed = await box.cli(['install', 'gemini', '--scope', scope]);
    if (installed.code !== 0) throw new Error(`SoloBot was not installed:\n${installed.stderr}`);
    const { env, requests, faults } = await driver.prepare(box, script);
    const prompt = typeof input === 'string' ? input : typed(input);
    const { code, stdout, stderr } = await box.start(join(CLIENTS, 'gemini'), [...args, '-p', prompt], { env }).ended;
    if (faults.length > 0) throw faults[0];
    return { code, requests, shown: `${stdout}\n${stderr}` };
  },

  allowAll: (box) => ({
    [SETTINGS]: {
      context: { includeDirectories: [box.root] },
      general: { ...QUIET.general, defaultApprovalMode: 'auto_edit' },
    },
    '~/.gemini/policies/all.toml': '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
  }),

  gaps: ['subagent'],
};
