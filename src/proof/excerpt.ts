// Shortens a command's output so that its failures survive, wherever in it they are.
import { abridge, clip, count, lines, printable } from '../diagnostics/text.ts';
import { bounded } from '../process/run.ts';

const PASS =
  /^\s*(?:ok\b|[✓✔√]|PASS(?:ED)?\b|--- PASS\b|\[\s*(?:OK|PASS(?:ED)?)\s*\])|(?:\bPASSED|\.\.\. ?ok)(?:\s+\[ *\d+%\])?\s*$/;
const FAILURE =
  /^\s*(?:not ok\b|[✗✘✖✕×●]|E {2,}|Traceback\b|panic:)|\bFAIL(?:ED|URE)?\b|\bERROR\b|(?:Error|Exception)(?::| \[)|\berror(?::|\[| [A-Z]+\d)|\bpanicked at\b|(?<!\b0 )\b[Ff]ailed\b/;
/** TAP announces a test by its name, which may hold any word. */
const ANNOUNCEMENT = /^\s*(?:# Subtest:|=== RUN\b)/;

const isPass = (line: string) => PASS.test(line);
const isFailure = (line: string) => FAILURE.test(line) && !isPass(line) && !ANNOUNCEMENT.test(line);

const [BEFORE, AFTER] = [2, 20];
const LINE_LIMIT = 500;

interface Kept {
  /** Where the line starts in the output. */
  at: number;
  text: string;
}

/** Is given each line in turn, and keeps the failures with the lines around them, until `room` is used up. */
function failureKeeper(room: number) {
  const kept: Kept[] = [];
  let before: Kept[] = [];
  let [left, after] = [room, 0];
  function add(line: string, at: number): void {
    if (left <= 0) return;
    const text = line.length > LINE_LIMIT ? clip(line, LINE_LIMIT) : line;
    const plain = text.includes('\x1b') ? printable(text) : text;
    if (isPass(plain)) {
      [before, after] = [[], 0];
      return;
    }
    if (isFailure(plain)) after = AFTER + 1;
    before = [...before.slice(-BEFORE), { at, text }];
    if (after === 0) return;
    after -= 1;
    for (const each of before.splice(0)) {
      kept.push(each);
      left -= each.text.length + 1;
    }
  }
  return { add, kept };
}

/** Where a passing test's entry in TAP goes on. */
const PASS_DETAIL = /^\s*(?:---|\.\.\.|duration_ms: .*|type: .*)$/;

/** At most `limit` characters of an output: its failures first, then its end. Passes are only counted. */
export function excerpt(output: string, limit: number): string {
  if (output.length <= limit) return output;
  const all = output.split('\n');
  const passes = all.filter(isPass).length;
  const note = passes > 0 ? `[${count(passes, 'passing line')} left out]` : '';
  const room = limit - note.length - 20;
  const keeper = failureKeeper(room);
  const rest: string[] = [];
  let inPass = false;
  for (const line of all) {
    inPass = isPass(line) || (inPass && PASS_DETAIL.test(line));
    if (ANNOUNCEMENT.test(line)) continue;
    keeper.add(inPass ? 'ok' : line, rest.length);
    if (!inPass) rest.push(line);
  }
  const whole = rest.join('\n');
  if (whole.length <= room || keeper.kept.length === 0) return lines(abridge(whole, room), note);
  const marked = keeper.kept.map(({ at, text }, index, kept) =>
    at > (kept[index - 1]?.at ?? -1) + 1 ? `[…]\n${text}` : text,
  );
  const failures = clip(marked.join('\n'), Math.floor(room * 0.75));
  const shown = new Set(keeper.kept.filter(({ text }) => failures.includes(text)).map(({ at }) => at));
  const others = rest.filter((_, at) => !shown.has(at)).join('\n');
  return lines(failures, others.trim() && `[…]\n${abridge(others, room - failures.length)}`, note);
}

const [HEAD, MIDDLE, TAIL] = [16_000, 16_000, 48_000];
/** A longer one is passed on in pieces. */
const LONGEST_LINE = 4_000_000;

/** Where a long output lost its middle. The words on either side may be halves of a key. */
const GAP = /[\w+/=.-]{0,300}(\n\[\d+ characters left out\]\n)[\w+/=.-]{0,300}/;

type Stream = 'stdout' | 'stderr';

/** Collects both streams by lines: their start, their end, and the failures between. `rewrite` is a collector's. */
export function captureOutput(rewrite?: (line: string, stream: Stream) => string | undefined) {
  const ends = bounded(HEAD, TAIL);
  const middle = failureKeeper(MIDDLE);
  const unfinished = { stdout: '', stderr: '' };
  let size = 0;

  function addLine(raw: string, stream: Stream): void {
    const line = raw.endsWith('\r') ? raw.slice(0, -1) : raw;
    const shown = rewrite?.(line, stream);
    if (shown === '') return;
    for (const each of shown?.replace(/\n$/, '').split('\n') ?? [line]) {
      if (size + each.length >= HEAD) middle.add(each, size);
      ends.add(`${each}\n`);
      size += each.length + 1;
    }
  }

  return {
    add(text: string, stream: Stream): void {
      const parts = text.split('\n');
      parts[0] = unfinished[stream] + parts[0];
      unfinished[stream] = (parts.at(-1) ?? '').length > LONGEST_LINE ? '' : (parts.pop() ?? '');
      for (const line of parts) addLine(line, stream);
    },
    end(): string {
      for (const stream of ['stdout', 'stderr'] as const) if (unfinished[stream]) addLine(unfinished[stream], stream);
      if (size <= HEAD + TAIL) return ends.text();
      const failures = middle.kept.filter(({ at }) => at < size - TAIL).map(({ text }) => `${text}\n`);
      return ends.text().replace(GAP, (_, gap) => (failures.length > 0 ? `${gap}${failures.join('')}[…]\n` : gap));
    },
  };
}
