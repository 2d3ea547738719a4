import { findModel, modelOf, UNUSABLE_MODEL } from '../../agent/models/catalog.ts';
import { offeredModels } from '../../agent/models/listing.ts';
import { probe } from '../../agent/probe.ts';
import type { Scene } from '../../agent/scene.ts';
import { setKey } from '../../config/change.ts';
import { modelNames } from '../../config/model-entries.ts';
import { RESOURCES } from '../../config/resources.ts';
import { fail, hasCode, tolerate } from '../../diagnostics/diagnostic.ts';
import { displayPath } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Dialogs } from './dialogs.ts';
import type { Jobs } from './jobs.ts';
import { PRESETS, type Preset } from './presets.ts';
import type { View } from './view.ts';

type Room = { workspace: Workspace; view: View; dialogs: Dialogs; jobs: Jobs };

interface Draft {
  standard: string;
  apiUrl: string;
  apiKey?: string;
  model?: string;
  contextLength?: number;
}

/** Has the user pick a model or add one, and gives its name. Says first what is wrong with the `current` one. */
export async function chooseModel(room: Room, scene: Scene, signal: AbortSignal, current?: string) {
  const names = modelNames(scene.resources);
  if (names.length === 0) return addModel(room, scene, signal);
  try {
    findModel(scene, current);
  } catch (thrown) {
    room.view.transcript.fault(thrown);
  }
  const usable = names.flatMap((name) => tolerate(UNUSABLE_MODEL, () => findModel(scene, name)) ?? []);
  const name = await room.dialogs.pick({ title: 'Use which model?' }, [
    ...usable.map(({ name, baseUrl }) => ({
      value: name,
      label: name === current ? `${name} (in use)` : name,
      description: new URL(baseUrl).host,
    })),
    { value: '', label: 'Add a model…' },
  ]);
  return name === '' ? addModel(room, scene, signal) : name;
}

/** Asks until a model answers. Nothing is saved before that. */
async function addModel(room: Room, scene: Scene, signal: AbortSignal): Promise<string | undefined> {
  const { workspace, view, dialogs, jobs } = room;
  const preset = await dialogs.pick(
    { title: 'Add a model', detail: 'Where does it run? It is tested before it is saved.' },
    PRESETS.map((value) => ({ value, label: value.label, description: value.apiUrl })),
  );
  if (!preset) return undefined;
  const draft: Draft = { standard: preset.standard, apiUrl: preset.apiUrl };
  for (;;) {
    try {
      const name = await fillIn(room, scene, preset, draft, signal);
      if (!name) return undefined;
      jobs.label(`Testing ${name}`);
      const models = { [name]: RESOURCES.models.parse(draft) };
      await probe({ ...scene, resources: { ...scene.resources, models } }, 'models', name, signal);
      const file = await setKey(workspace, 'user', ['models', name], draft);
      view.transcript.say(`${name} answers. It is saved in ${displayPath(workspace, file)}.`);
      return name;
    } catch (thrown) {
      signal.throwIfAborted();
      view.transcript.fault(thrown);
    }
  }
}

/** Each question starts from its last answer. Gives a name for the entry that no other has, or nothing on Esc. */
async function fillIn({ dialogs, jobs }: Room, scene: Scene, preset: Preset, draft: Draft, signal: AbortSignal) {
  const apiUrl = await dialogs.type(
    { title: 'The address of the API', detail: preset.advice },
    { initial: draft.apiUrl },
  );
  if (apiUrl === undefined) return undefined;
  draft.apiUrl = apiUrl;
  if (!/^https?:\/\//i.test(apiUrl) || !URL.canParse(apiUrl))
    fail('usage', `"${apiUrl}" is no web address.`, {
      fix: 'Start it with https://, or with http:// on your own machine.',
    });

  if (!preset.keyless) {
    const question = {
      title: 'The API key',
      detail: 'It is kept in your own settings, outside the project. Leave it empty if none is needed.',
    };
    const apiKey = await dialogs.type(question, { initial: draft.apiKey, masked: true });
    if (apiKey === undefined) return undefined;
    draft.apiKey = apiKey || undefined;
  }

  jobs.label('Asking which models it has');
  const service = modelOf(preset.label, RESOURCES.models.parse(draft), {});
  const offered = await offeredModels(scene, service, signal).catch((thrown) => {
    // A service need not list its models. The name is then typed.
    if (hasCode(thrown, ['provider'])) return [];
    throw thrown;
  });
  signal.throwIfAborted();
  const choices = [...offered.map((value) => ({ value, label: value })), { value: '', label: 'Another…' }];
  let model = offered.length > 0 ? await dialogs.pick({ title: 'Which model?' }, choices) : '';
  while (model === '')
    model = await dialogs.type({ title: "The model's name, as the service spells it" }, { initial: draft.model });
  if (model === undefined) return undefined;
  draft.model = model;

  if (preset.context) {
    const initial = String(draft.contextLength ?? preset.context.tokens);
    const typed = await dialogs.type(
      { title: 'Its context length, in tokens', detail: preset.context.advice },
      { initial },
    );
    if (typed === undefined) return undefined;
    if (!/^[1-9]\d{3,}$/.test(typed))
      fail('usage', `"${typed}" is no context length.`, { fix: 'Give it in digits, such as 32768.' });
    draft.contextLength = Number(typed);
  }
  let name = model;
  for (let n = 2; Object.hasOwn(scene.resources.models, name); n++) name = `${model}-${n}`;
  return name;
}
