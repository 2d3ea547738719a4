import type { Command } from '../command.ts';
import { statsOutcome, statusOutcome } from '../views/status.ts';

export const status: Command = {
  name: 'status',
  summary: 'Show the goal, the iteration, open findings and what to do next',
  run: statusOutcome,
};

export const stats: Command = {
  name: 'stats',
  summary: 'Show progress, anchors, drift, the session and the number of decisions',
  run: statsOutcome,
};
