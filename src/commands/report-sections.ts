// What a report says, section by section. `report.ts` lays that out for a terminal, and `report-markdown.ts` as Markdown.

import { type Finding, keyOf } from '../checks/finding.ts';
import { located } from '../diagnostics/diagnostic.ts';
import { code, count, lines, listUpTo, oneLine } from '../diagnostics/text.ts';
import type { DriftEpisode } from '../loop/history.ts';
import { messageLine } from '../loop/messages.ts';
import { evidenceText, resultText, stateLabel, testName, whenText } from '../loop/notices.ts';
import type { CommandReport, Report } from '../loop/report.ts';
import { type Concern, NOT_VERIFIED, type Verdict } from '../loop/report-summary.ts';
import { reviewLines } from '../loop/review.ts';
import type { Status } from '../loop/status.ts';
import type { Trace, TracedTask } from '../loop/tasks.ts';
import type { FailingTest } from '../proof/commands.ts';
import { WHY_NO_EVIDENCE } from '../proof/gates/evidence.ts';
import { openBoxLines } from '../proof/gates/open-tasks.ts';

export interface Section {
  title: string;
  items: string[];
  /** How many fit on one screen. Markdown has room for ten times as many. */
  room: number;
  /** How many there are, if `items` has only the first of them. */
  total?: number;
  /** The same as a table, with its heading first. */
  rows?: string[][];
}

const staleMark = (stale: boolean | undefined) => (stale ? ' (STALE: files have changed since)' : '');
const named = (test: string, where: string | null) =>
  where && where !== test ? `${testName(test)} in ${testName(where)}` : testName(test);

export function checkpointLine({ lastGoodCheckpoint: good, lastCleanCheckpoint: clean }: Report): string {
  return lines(
    good === null ? 'At no checkpoint did every check hold.' : `Last checkpoint at which every check held: ${good}.`,
    clean !== null && clean !== good && `Last checkpoint with no finding, whatever the commands say: ${clean}.`,
  );
}

export function listed(items: string[], room: number, mark: string, total = items.length): string {
  const first = items.slice(0, room);
  const shown = total > first.length ? [...first, `and ${total - first.length} more`] : first;
  return lines(...shown.map((item) => mark + item.replaceAll('\n', `\n${' '.repeat(mark.length + 4)}`)));
}

export const headline = (status: Status) =>
  `${stateLabel(status)} after ${status.iteration} of ${count(status.maxIterations, 'iteration')}`;

const ANSWERS = { yes: 'Yes.', check: 'Only after your review.', no: 'No.' };

export const answerLine = ({ answer }: Verdict): string => `Can I merge this? ${ANSWERS[answer]}`;

export const LOOK_FIRST = 'Look at first';

export const concernLine = ({ title, items, total }: Concern): string =>
  `${title}${total > 1 ? ` (${total})` : ''}: ${items.join('; ')}${total > items.length ? '; …' : ''}`;

export const claimTitle = (iteration: number): string =>
  `The agent's last message (iteration ${iteration}): its own claim, which nothing has checked`;

/** Without blank lines, or the marks that reorder a line on the screen. */
export const messageLines = (text: string): string[] =>
  text
    .replace(/\p{Bidi_Control}/gu, '')
    .replaceAll('\t', '  ')
    .split(/[\n\u2028\u2029]/)
    .filter((line) => line.trim());

const FIRST_EVIDENCE = 3;

/** What went from red to green or, with none of that, what the commands last said. */
export function evidenceSection({ evidence, evidenceTotal: total, commands }: Report): Section {
  if (total > 0) {
    const title = `Evidence: ${evidenceText(evidence, total)}${staleMark(evidence[0]?.stale)}`;
    return { title, room: FIRST_EVIDENCE, total, items: evidence.map(({ test, file }) => named(test, file)) };
  }
  const why = commands.length > 0 ? 'No test was shown to go from red to green.' : 'There is no command to run.';
  const items = commands.map(({ command, result }) => {
    const when = result?.stale ? 'on earlier files' : 'on these files';
    return `${code(oneLine(command, 40))} ${result ? resultText(result, when) : 'has not run'}`;
  });
  return { title: `Evidence: none. ${why}`, room: FIRST_EVIDENCE, items };
}

function testSections({ scratchProblem }: Status, report: Report): Section[] {
  const { evidence, evidenceTotal, failing } = report;
  const failures = (title: string, room: number, wanted: (test: FailingTest) => boolean): Section => ({
    title,
    room,
    items: failing
      .filter(wanted)
      .map(({ test, wholeCommand, file, place, message, stale }) =>
        lines(
          named(test, place ?? file) + (wholeCommand ? ' as a whole' : '') + staleMark(stale),
          message.trim() && code(oneLine(message, 200)),
        ),
      ),
  });
  return [
    {
      title: 'More evidence',
      room: 3,
      total: evidenceTotal - FIRST_EVIDENCE,
      items: evidence.slice(FIRST_EVIDENCE).map(({ test, file }) => named(test, file)),
    },
    failures('New failures', 5, ({ old }) => !old),
    failures('Old failures: these failed at the start too', 3, ({ old, waived }) => old && !waived),
    failures('Old failures that --allow-failing waives', 2, ({ waived }) => waived),
    {
      title: `Tests that no longer ${report.missing.some(({ fails }) => fails) ? 'pass' : 'run'}`,
      room: 4,
      items: report.missing.map(
        ({ test, file, fails }) => named(test, file) + (fails ? ' fails, although its command passes' : ''),
      ),
    },
    { title: 'Flaky: passed only on a second try', room: 3, items: report.flaky.map(({ test }) => testName(test)) },
    {
      title: 'New or changed tests that are no evidence',
      room: 3,
      items: report.notEvidence.map(({ test, why }) => `${testName(test)} ${WHY_NO_EVIDENCE[why]}`),
    },
    {
      title: 'The tests could not be run in a scratch copy',
      room: 1,
      items: scratchProblem ? [oneLine(scratchProblem, 600)] : [],
    },
  ];
}

export function sectionsOf(status: Status, report: Report): Section[] {
  const { criteria, commands, unverified, changes, drift, decisions } = report;
  const why = commands.length === 0 ? 'no-command' : report.whyNotVerified;
  const inCriteria = new Set(criteria.flatMap((criterion) => criterion.commands));
  const resultOf = (command: string) => commands.find((each) => each.command === command)?.result ?? null;
  const criterionLine = ({ text, met, commands: own, checksHold, drafted }: Report['criteria'][number]) => {
    const facts = own.map((command) => commandText(resultOf(command)));
    if (checksHold !== null) facts.push(checksHold ? 'its checks hold' : 'its checks are BROKEN');
    return `[${met ? 'x' : ' '}] ${oneLine(text, 200)}${drafted ? BY_AGENT : ''}${facts.map((fact) => `\n${fact}`).join('')}`;
  };
  const label = { 'changed-test': ' (test or its set-up)', 'new-test': ' (new test)', other: '' };
  const byUrgency = (episode: DriftEpisode) =>
    ['open', 'accepted', 'rewound', 'repaired', 'warned'].indexOf(episode.outcome);
  return [
    { title: 'Gone', room: 15, items: report.losses.map(lossLine) },
    { title: 'Review', room: 11, items: reviewLines(status.review) },
    ...testSections(status, report),
    {
      title: 'Drafted by the agent, and then taken back',
      room: 5,
      items: report.drafted.flatMap(({ text, withdrawn }) => (withdrawn ? oneLine(text, 200) : [])),
    },
    { title: 'Not committed', room: 6, items: report.uncommitted.map((text) => oneLine(text, 400)) },
    { title: 'Criteria', room: 8, items: criteria.map(criterionLine), rows: criteriaTable(criteria) },
    {
      title: 'Boundaries that the agent drafted',
      room: 4,
      items: report.drafted.flatMap((line) =>
        line.withdrawn || line.section === 'criteria' ? [] : oneLine(line.text, 200),
      ),
    },
    {
      title: 'Commands',
      room: 5,
      items: commands
        .filter(({ command }) => !inCriteria.has(command))
        .map(({ command, result }) => `${code(command)} ${commandText(result)}`),
    },
    { title: 'Still open at the last promise', room: 6, items: openBoxLines(report.openLists) },
    ...(report.trace ? traceSections(report.trace) : []),
    {
      title: 'Nothing verified',
      room: 4,
      items: [
        ...(why ? [`The result as a whole: ${NOT_VERIFIED[why]}.`] : []),
        ...unverified.map((text) => oneLine(text, 160)),
      ],
    },
    {
      title: `To review: ${count(changes.length, 'file')}`,
      room: 6,
      items: changes.map(({ path, status: how, kind }) => `${how} ${code(path)}${label[kind]}`),
    },
    {
      title: 'Ignored by git, so in no diff or commit',
      room: 5,
      items: report.ignoredChanges.map(({ path, status: how }) => `${how} ${code(path)}`),
    },
    {
      title: 'Drift',
      room: 4,
      items: drift
        .filter((episode) => !report.losses.some((loss) => keyOf(loss) === keyOf(episode)))
        .toSorted((a, b) => byUrgency(a) - byUrgency(b))
        .map(driftLine),
    },
    { title: 'What you said, latest first', room: 4, items: status.messages.toReversed().map(messageLine) },
    { title: 'Decisions, latest first', room: 4, items: decisions.toReversed().map(({ text }) => oneLine(text, 200)) },
  ].filter(({ items }) => items.length > 0);
}

const BY_AGENT = " (the agent's)";

/** What was asked, which test shows it, and whether that test was red before. Only if some criterion names a test. */
function criteriaTable(criteria: Report['criteria']): string[][] | undefined {
  if (criteria.every(({ tests }) => tests.length === 0)) return undefined;
  const rows = criteria.flatMap(({ text, met, tests, commands, checksHold, drafted }) => {
    const words = text.replace(/\s*`+\s*(test|run)\s*[:：][^`]*`+/gi, '') || text;
    const asked = `[${met ? 'x' : ' '}] ${oneLine(words, 160)}${drafted ? BY_AGENT : ''}`;
    const shown = [
      ...tests.map(({ name, test, red }) =>
        test === null ? [`no test named ${testName(name)} passed`, '-'] : [testName(test), red ? 'yes' : 'no'],
      ),
      ...commands.map((command) => [code(command), '-']),
      ...(checksHold === null ? [] : [[checksHold ? 'its checks hold' : 'its checks are BROKEN', '-']]),
    ];
    return (shown.length > 0 ? shown : [['no test: only a tick', '-']]).map((cells, at) => [at ? '' : asked, ...cells]);
  });
  return [['Asked', 'Shown by', 'Red before'], ...rows];
}

/** The fix of a finding is worded for the agent. */
const lossLine = (loss: Finding) => lines(oneLine(located(loss), 400), loss.file === '.git' && loss.fix);

function traceSections({ tasks, requirements }: Trace): Section[] {
  const taskLine = ({ text, done, optional, iteration }: TracedTask, limit: number) =>
    `${oneLine(text, limit)} (${iteration ? `iteration ${iteration}` : done ? 'done' : optional ? 'optional' : 'OPEN'})`;
  const tally = `${tasks.filter(({ done }) => done).length} of ${count(tasks.length, 'task')} done`;
  const traced = requirements.map(({ id, tasks: links }) => {
    const own = links.flatMap(({ index }) => tasks[index] ?? []);
    const how = links.some(({ named }) => named) ? '' : ', by wording';
    const met = own.some(({ done }) => done) && own.every(({ done, optional }) => done || optional);
    return {
      met,
      text:
        own.length > 0
          ? `${id}${how}: ${listUpTo(
              own.map((task) => taskLine(task, 30)),
              3,
            )}`
          : `${id}: no task refers to it`,
    };
  });
  return [
    {
      title: 'Ticked in an iteration that changed nothing else',
      room: 4,
      items: tasks.filter((task) => task.tickedWithoutWork).map((task) => taskLine(task, 120)),
    },
    {
      title: `Tasks (${tally})`,
      room: 8,
      items: (requirements.length > 0 ? [] : tasks)
        .toSorted((a, b) => Number(a.done) - Number(b.done))
        .map((task) => `[${task.done ? 'x' : ' '}] ${taskLine(task, 120)}`),
    },
    {
      title: `Requirements and their tasks (${tally})`,
      room: 6,
      items: traced
        .toSorted((a, b) => Number(a.met) - Number(b.met))
        .map(({ met, text }) => `[${met ? 'x' : ' '}] ${text}`),
    },
  ];
}

function commandText(result: CommandReport['result']): string {
  if (!result) return 'has not run';
  return lines(
    resultText(result, `${whenText(result.iteration)}, on tree ${result.tree.slice(0, 8)}`) + staleMark(result.stale),
    !result.counts && 'It gave no result for each test, so the command as a whole is the one result.',
  );
}

function driftLine(episode: DriftEpisode): string {
  const ending = {
    open: 'STILL OPEN',
    repaired: `repaired in iteration ${episode.endedIn}`,
    accepted: 'settled by you',
    rewound: 'undone by a rewind',
    warned: 'a warning',
  }[episode.outcome];
  return `Iteration ${episode.iteration}, ${ending}: ${oneLine(located(episode), 160)}`;
}
