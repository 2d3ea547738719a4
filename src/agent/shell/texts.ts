// What the shell tool says to a model.

export const aboutBash = (shell: string, seconds: number): string =>
  `Run a ${shell} command line. Each call starts afresh, with no input, and its background jobs end with it. timeout is in seconds (default ${seconds}).`;

export const timedOutText = (seconds: number): string =>
  `[Stopped after ${seconds} s. If it needs longer, raise timeout. Do not start what waits for input or never ends.]`;

export const exitText = (code: number | null): string =>
  code === null ? '[Ended by a signal.]' : `[Exit code ${code}]`;

export const MIDDLE_LEFT_OUT = '[For the whole output, redirect it to a file, then use grep or read.]';
