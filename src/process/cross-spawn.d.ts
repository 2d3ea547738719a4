// Only its quoting is used. Its `spawn` looks for programs in the current folder, and asks the process for the platform.
declare module 'cross-spawn/lib/util/escape.js' {
  export function batchCommand(file: string): string;
  export function batchArgument(text: string): string;
}
