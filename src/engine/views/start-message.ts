import { code, count, lines, oneLine } from '../../diagnostics/text.ts';
import { verdictOf } from '../../guard/commands.ts';
import type { Evidence } from '../../guard/evidence.ts';
import { advisoryOf, commandsOf, criteriaOf } from '../../plan/plan.ts';
import type { Seal } from '../../plan/seal.ts';
import { openTasks } from '../../plan/specs/tasks.ts';
import { PROJECT_FILES } from '../../workspace/locations.ts';
import type { Caller } from '../command.ts';
import { table } from './table.ts';

/** The shell's exit code for a program that is not there. */
const NOT_FOUND = 127;

export function startMessage({ spell }: Caller, seal: Seal, evidence: Evidence[]): string {
  const { plan, settings, prompt, commands, spec } = seal;
  const checks = plan.items.flatMap((item) => item.checks.filter(({ kind }) => kind !== 'run'));
  const toTick = criteriaOf(plan).filter((item) => commandsOf(item).length === 0).length;
  const advisory = advisoryOf(plan).length;
  const proof = evidence.map((result) => {
    const sealed = commands.find(({ command }) => command === result.command);
    const origin = sealed?.origin === 'detected' ? ` (from ${sealed.about})` : '';
    const missing = result.exitCode === NOT_FOUND ? `: ${oneLine(result.output.split('\n').at(-1) ?? '', 120)}` : '';
    return `${code(result.command)}${origin} ${verdictOf(result)} on the untouched tree${missing}`;
  });
  const kept = `(kept from ${PROJECT_FILES.goal}; --new-goal replaces it)`;
  return lines(
    `SoloBot starts a loop of up to ${count(settings['loop.maxIterations'], 'iteration')}.`,
    table([
      ['Goal', lines(oneLine(plan.summary || prompt, 300), seal.authoredGoal && kept)],
      ['Task', plan.summary !== '' && plan.summary !== prompt && oneLine(prompt, 300)],
      [
        'Tasks',
        spec &&
          `${openTasks(spec.tasks, spec.withOptional).length} to do, of ${spec.tasks.length} in ${spec.tasksFile}`,
      ],
      [
        'Proof',
        proof.length > 0 ? proof : "No command, so done will rest on the agent's word. Give one with --verify.",
      ],
      ['Checks', checks.map(({ source }) => source)],
      ['To tick', toTick > 0 && `${count(toTick, 'criterion', 'criteria')} with no command`],
      ['Advisory', advisory > 0 && `${count(advisory, 'bullet')} that nothing enforces`],
      ['Promise', settings['loop.promise']],
      ['To stop', `${spell('pause')} or ${spell('cancel')}`],
    ]),
  );
}
