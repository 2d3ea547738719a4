import type { Progress } from '../runner/runner.ts';
import type { Terminal } from './terminal.ts';

/** Shows a loop's progress: in a line for each attempt and, on a terminal, in a footer that stays up to date. */
export function liveView(terminal: Terminal) {
  let timer: NodeJS.Timeout | undefined;
  return {
    begin({ iteration, task, checks, usage }: Progress) {
      const headline = () => [iteration, checks, usage()].filter(Boolean).join(' · ');
      const draw = () => terminal.pin(['', headline(), task]);
      terminal.say(`\n${headline()}\nTask: ${task}`);
      clearInterval(timer);
      timer = setInterval(draw, 1000);
      draw();
    },
    close() {
      clearInterval(timer);
      terminal.pin([]);
    },
  };
}
