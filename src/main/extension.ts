// The entry of dist/extension.cjs, the thread in which one extension of the built-in agent runs.
import { parentPort, workerData } from 'node:worker_threads';
import { serveExtension } from '../agent/folders/extension-thread.ts';

if (parentPort) void serveExtension(parentPort, workerData);
