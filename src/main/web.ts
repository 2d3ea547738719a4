// The entry of dist/web.cjs: `solobot web`.
import { join } from 'node:path';
import { serveWeb } from '../web/server.ts';
import { runCommandLine } from './command-line.ts';

void runCommandLine({ serveWeb: (caller, port) => serveWeb(caller, port, join(__dirname, 'page')) });
