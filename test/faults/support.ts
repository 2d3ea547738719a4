import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stateFile } from '../../src/workspace/paths.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { hook } from '../hosts/claude/built.ts';

export const journalOf = (box) => stateFile(openWorkspace(box.system), 'runs', '1', 'journal.ndjson');

/** Every file and folder of the project and the home. */
export const everything = (box) => readdirSync(box.base, { recursive: true }).map((path) => join(box.base, path));

export const draftsIn = (box) => everything(box).filter((path) => basename(path).startsWith('.solobot-draft-'));

/** Ends an iteration of the loop that session "one" owns. */
export const stop = (box, message = 'Working on it.') => hook(box, 'Stop', { last_assistant_message: message });
