import { loadConfig } from '../config/config.ts';
import { attempt, warning } from '../diagnostics/diagnostic.ts';
import { bullets, lines } from '../diagnostics/text.ts';
import { createUserAgentFile } from '../memory/default-agent.ts';
import { projectTree } from '../memory/locations.ts';
import { goalText } from '../plan/goal.ts';
import { goalTemplate, setUpPlanMem } from '../plan/planmem.ts';
import { displayPath, PROJECT_FILES } from '../workspace/paths.ts';
import type { Command } from './command.ts';
import { dialectsOff } from './doctor-memory.ts';
import { promptFile } from './run.ts';

export const init: Command = {
  name: 'init',
  summary: 'Create the plan files, with the prompt as the goal; overwrites nothing',
  argument: { label: 'prompt', kind: 'text' },
  run(caller, { args }) {
    const { workspace, commandName } = caller;
    const typed = args.join(' ').trim();
    const found = promptFile(workspace, typed);
    const prompt = found?.text ?? typed;
    const created = setUpPlanMem(workspace, prompt ? goalText(prompt) : goalTemplate(''));
    const diagnostics = dialectsOff(caller, loadConfig(workspace).settings, projectTree(workspace.root).files);
    const agentFile = attempt(diagnostics, () => createUserAgentFile(workspace));
    if (agentFile) created.push(displayPath(workspace, agentFile));
    const kept = warning('goal-kept', 'A goal file is already there, so the prompt was not written to it.', {
      file: PROJECT_FILES.goal,
      fix: `Edit the file, or replace the goal with ${commandName('run')} <prompt> --new-goal.`,
    });
    return {
      data: { created },
      text: lines(
        created.length > 0 ? lines('Created:', bullets(created)) : `${PROJECT_FILES.planmem}/ is already set up.`,
        found &&
          created.includes(PROJECT_FILES.goal) &&
          `The goal is the text of ${displayPath(workspace, found.file)}.`,
        `Put criteria in goal.md and rules in invariants.md, then start a loop with ${commandName('run')} <prompt>.`,
      ),
      diagnostics: prompt && !created.includes(PROJECT_FILES.goal) ? [kept, ...diagnostics] : diagnostics,
    };
  },
};
