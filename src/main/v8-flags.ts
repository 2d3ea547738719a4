import { setFlagsFromString } from 'node:v8';

/** For the server, which lives as long as a session. Left alone, V8 lets 50 MiB of garbage build up between collections. */
export function keepHeapSmall(): void {
  setFlagsFromString('--optimize-for-size');
  setFlagsFromString('--semi-space-growth-factor=1');
}
