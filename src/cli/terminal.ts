import { type Diagnostic, errorCode, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { printable, printableJson } from '../diagnostics/text.ts';

export interface Streams {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
}

export type Terminal = ReturnType<typeof openTerminal>;

/** Results go to stdout and all else to stderr, so that `--json` prints exactly one document. */
export function openTerminal({ stdin, stdout, stderr }: Streams, json: boolean) {
  let midLine = false;
  let footer: string[] = [];
  let drawn = 0;
  /** Writes above the footer. That is drawn with wrapping off, so that it takes a known number of rows. */
  const write = (text: string) => {
    const erase = drawn > 0 ? `\x1b[${drawn}F\x1b[J` : '';
    drawn = midLine ? 0 : footer.length;
    stderr.write(erase + text + (drawn > 0 ? `\x1b[?7l${footer.join('\n')}\n\x1b[?7h` : ''));
  };
  const say = (text: string) => {
    const lead = midLine ? '\n' : '';
    midLine = false;
    write(`${lead}${printable(text)}\n`);
  };
  return {
    json,
    say,
    /** Passes on an agent's output as it comes, indented under SoloBot's own lines. */
    quote(output: string) {
      for (const piece of printable(output)
        .split(/(?<=\n)/)
        .filter(Boolean)) {
        const lead = midLine ? '' : '  │ ';
        midLine = !piece.endsWith('\n');
        write(lead + piece);
      }
    },
    /** Keeps these lines below all else, if there is a terminal to keep them on. */
    pin(rows: string[]) {
      if (!stderr.isTTY) return;
      footer = rows.map(printable);
      write('');
    },
    result(data: object, text: string, diagnostics: Diagnostic[]) {
      if (json) stdout.write(`${printableJson({ ...data, diagnostics }, 2)}\n`);
      else {
        if (text) stdout.write(`${printable(text)}\n`);
        if (diagnostics.length > 0) say(formatDiagnostics(diagnostics));
      }
    },
    confirm:
      stdin.isTTY && stderr.isTTY && !json
        ? async (question: string) => {
            stderr.write(printable(question).replace(/[^\n]*$/, ''));
            const { createInterface } = await import('node:readline/promises');
            const asker = createInterface({ input: stdin, output: stderr });
            // Ctrl+C and Ctrl+D mean no.
            const closed = new Promise<string>((done) => asker.on('close', () => done('')));
            const answered = asker
              .question(`${printable(question).split('\n').at(-1)} [y/N] `)
              .catch((thrown) => (errorCode(thrown) === 'ABORT_ERR' ? '' : Promise.reject(thrown)));
            const answer = await Promise.race([answered, closed]);
            asker.close();
            return /^(y|yes|是)$/i.test(answer.normalize('NFKC').trim());
          }
        : undefined,
  };
}
