import * as z from 'zod';
import { isObject } from '../../config/coerce.ts';
import { fail, warning } from '../../diagnostics/diagnostic.ts';
import { listUpTo, oneLine, paragraphs } from '../../diagnostics/text.ts';
import { agentPrompt } from '../../memory/default-agent.ts';
import { modelOrOwn } from '../models/catalog.ts';
import type { Scene } from '../scene.ts';
import { defineTool, type Errand, type KitLoader } from '../tools/tool.ts';
import { type Document, flagOf, folded, named, readDocuments } from './documents.ts';
import { EXPLORE, GENERAL, SUBAGENT_ROLE, subagentsText, TASK_TOOL } from './texts.ts';

interface Subagent extends Omit<Errand, 'prompt'> {
  description: string;
  /** It can be called, but no model is told of it. */
  hidden?: boolean;
}

const BUILT_IN = [
  { name: 'general', description: GENERAL, tools: ['**'] },
  { name: 'explore', description: EXPLORE, tools: ['read', 'ls', 'glob', 'grep', 'lsp', 'skill', 'recall'] },
];

export const subagentKit: KitLoader = (scene) => {
  const agents = scene.settings['general.subagentEnabled'] ? subagentsOf(scene) : [];
  if (agents.length === 0) return { tools: [] };
  const listed = agents.filter(({ hidden }) => !hidden);
  const names = listed.map(({ name }) => name);
  const tool = defineTool({
    name: 'task',
    description: TASK_TOOL,
    input: z.strictObject({ agent: z.string().optional(), prompt: z.string().trim().min(1) }),
    prepare({ agent: typed, prompt }) {
      const name = typed || 'general';
      const agent =
        named(agents, name) ??
        fail('no-agent', `There is no subagent "${name}".`, { fix: `Use ${listUpTo(names, 12)}.` });
      const errand = {
        ...agent,
        prompt,
        system: paragraphs(agent.system, SUBAGENT_ROLE),
        tools: [...agent.tools, 'todo'],
      };
      return { subject: `${agent.name}: ${oneLine(prompt, 200)}`, run: ({ delegate }) => delegate(errand) };
    },
  });
  return { tools: [tool], instructions: subagentsText(listed) };
};

/** A file replaces the built-in subagent of its name. */
function subagentsOf(scene: Scene): Subagent[] {
  const documents = readDocuments(scene, 'agents');
  const system = agentPrompt(scene.workspace);
  return [
    ...BUILT_IN.filter(({ name }) => !named(documents, name)).map((each) => ({ ...each, system, disallowedTools: [] })),
    ...documents.filter(({ data }) => flagOf(data.enabled) !== false).map((each) => subagentOf(scene, each)),
  ];
}

function subagentOf(scene: Scene, document: Document): Subagent {
  const { name, description, file, data, body } = document;
  const { tools, disallowed } = toolsOf(document);
  // Granting such a tool whole would give more than the file's author meant to.
  const limited = [
    ...[...tools, ...disallowed].filter((each) => each.includes('(')).map((each) => each.replace(/\s*\(.*/s, '')),
    ...[data.permissionRules ?? []]
      .flat()
      .map(Object)
      .flatMap(({ toolName, behavior }) => (folded(`${behavior}`) === 'allow' ? [] : namesIn(toolName))),
  ];
  if (limited.length > 0) {
    const message = `Rules for part of a tool are not supported, so this subagent goes without ${listUpTo([...new Set(limited)], 6)}.`;
    scene.report(
      warning('tool-rule', message, { file, fix: 'Name whole tools, and put patterns in permission.allow.' }),
    );
  }
  return {
    ...{ name, description, tools, system: body, hidden: flagOf(data.hidden) },
    disallowedTools: [...disallowed, ...limited].map((each) => (each === '*' ? '**' : each)),
    // Files made for other agents name models such as `sonnet`.
    model: modelOrOwn(scene, document.model, 'This subagent', file),
  };
}

function toolsOf({ data, file }: Document) {
  const disallowed = namesIn(data.disallowedTools ?? data['disallowed-tools']);
  // To SolonCode, a file that names no tools gives none.
  const given = data.tools ?? (/\.soloncode[\\/]agents[\\/]/.test(file) ? [] : '**');
  if (!isObject(given)) return { tools: namesIn(given), disallowed };
  const switched = (on: boolean) => Object.keys(given).filter((name) => Boolean(flagOf(given[name])) === on);
  return {
    tools: switched(true).length > 0 ? switched(true) : ['**'],
    disallowed: [...disallowed, ...switched(false)],
  };
}

/** From a list, or text with commas or spaces. A pattern in brackets stays with its tool. */
const namesIn = (value: unknown): string[] =>
  folded([value ?? []].flat().join()).match(/[^\s,、;(]+(?:\s*\([^)]*\)?)?/g) ?? [];
