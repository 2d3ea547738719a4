// Runs in place of `cargo`: see `recordProgram`. It lets every target run, and keeps what is printed and the exit code.

export const CARGO_WRAPPER = String.raw`
const split = args.includes('--') ? args.indexOf('--') : args.length;
const own = args.slice(0, split);
const at = own.findIndex((word, index) => !/^[-+]/.test(word) && !/^(--color|--config|-C|-Z)$/.test(own[index - 1]));
const isQuiet = (word) => word === '-q' || word === '--quiet';

if (!/^t(est)?$/.test(own[at]) || args.some((word) => /^(--no-run|--list|--help|-h|--format(=.*)?)$/.test(word))) passOn();
else {
  // A quiet run names no test. So it runs aloud, and its output is cut back.
  const hidesSteps = own.some(isQuiet) || env.CARGO_TERM_QUIET === 'true';
  const showsDots = hidesSteps || args.some(isQuiet);
  if (env.CARGO_TERM_QUIET) env.CARGO_TERM_QUIET = 'false';
  const goesOn = own.includes('--no-fail-fast');
  const words = [...own.slice(0, at + 1), ...(goesOn ? [] : ['--no-fail-fast']), ...args.slice(at + 1)];
  const manifest = own.filter((word, index) => /^(\+|--manifest-path)/.test(word) || own[index - 1] === '--manifest-path');
  const toolchain = manifest.splice(0, /^\+/.test(manifest[0]) ? 1 : 0);
  const metadata = ask([...toolchain, 'metadata', '--no-deps', '--offline', '--format-version=1', ...manifest]);
  const dots = asDots();
  let firstCode, failures = 0;
  const show = (line, stream) => {
    if (stream === 'stdout') return showsDots ? dots(line) : line;
    const text = line.replace(/\x1b\[[\d;]*m/g, '');
    if (/^error: (doc)?test failed/.test(text)) failures += 1;
    const status = failures === 1 && /^ +process didn't exit successfully: .*\(exit status: (\d+)\)/.exec(text);
    if (status) firstCode = Number(status[1]);
    return hidesSteps && /^(?=.{12} ) +[A-Z][a-z-]+ /.test(text) ? '' : line;
  };
  // By itself, Cargo would have ended as the first target that failed.
  record(words.filter((word) => !isQuiet(word)), { metadata }, show, (code) => (code && !goesOn && firstCode) || code);
}

function asDots() {
  let total = 0, done = 0, column = 0;
  return (line) => {
    const start = /^running (\d+) tests?$/m.exec(line);
    if (start) total = Number(start[1]), done = column = 0;
    const result = done < total && /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)/.exec(line);
    if (!result) return line;
    const endOfRow = () => ((column = 0), ' ' + done + '/' + total + '\n');
    const failure = result[2] === 'FAILED' && (column ? endOfRow() : '') + result[1] + ' --- FAILED\n';
    done += 1;
    return failure || (result[2] === 'ok' ? '.' : 'i') + (++column === 87 ? endOfRow() : '');
  };
}
`;
