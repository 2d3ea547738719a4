// What a model is told about skills and subagents.
import { clip, lines, paragraphs } from '../../diagnostics/text.ts';

interface Listed {
  name: string;
  description: string;
}

/** Characters of a list that is sent with every request. */
const LIST_BUDGET = 4000;
const DESCRIPTION_LENGTHS = [Infinity, 240, 80];

/** Descriptions shrink before any name is left out. `rest` says how to find those that are. */
function listText(items: Listed[], rest: string): string {
  const fitting = DESCRIPTION_LENGTHS.map((length) =>
    lines(...items.map(({ name, description }) => `- ${name}: ${clip(description, length)}`)),
  ).find((list) => list.length <= LIST_BUDGET);
  return fitting ?? lines(clip(items.map(({ name }) => name).join(', '), LIST_BUDGET), rest);
}

export const SKILL_TOOL = "Load a skill's instructions by its name. Other words search the skills.";

export const skillsText = (skills: Listed[]): string =>
  lines(
    'Skills are instructions from the user for certain tasks. When one fits, load it with the skill tool first, and follow it.',
    listText(skills, 'To learn what they are for, give the skill tool a few words of the task.'),
  );

export const skillText = (folder: string, body: string): string =>
  paragraphs(`The files that this skill names are in ${folder}`, body);

export const matchesText = (skills: Listed[]): string =>
  lines('No skill has that name. These may fit:', listText(skills, ''));

export const TASK_TOOL =
  'Hand a self-contained job to a subagent, and get its report. It sees nothing of this conversation, so put all that it needs in the prompt.';

export const subagentsText = (agents: Listed[]): string => lines('Subagents for the task tool:', listText(agents, ''));

export const GENERAL = 'Any job; has your tools. The default.';
export const EXPLORE = 'Finds and explains code; changes nothing.';

export const SUBAGENT_ROLE =
  'Another agent has given you this job, and sees only your last message. Make that a complete report. You cannot ask questions.';
