import type { Settings } from '../config/schema.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Delivery } from './delivery.ts';
import { type NotesDelivery, notesFor } from './notes/delivery.ts';

/** The notes that a new context gets before any prompt, in the room that the always-on memory leaves. */
export const firstNotes = (workspace: Workspace, settings: Settings, always: Delivery): Promise<NotesDelivery> =>
  notesFor(workspace, { prompt: '', sent: new Set(), room: settings['memory.budget'] - always.text.length });
