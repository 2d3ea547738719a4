// Which tools a model is offered, by SolonCode's names for them.
import type { Tool } from './tool.ts';

const SETS: Record<string, string[]> = {
  '*': ['read', 'write', 'edit', 'glob', 'grep', 'ls', 'bash', 'skill', 'todo', 'webfetch', 'task', 'lsp'],
  pi: ['read', 'write', 'edit', 'bash'],
  edit: ['read', 'write', 'edit'],
};

const ALIASES: Record<string, string> = {
  list: 'ls',
  subagent: 'task',
  agent: 'task',
  restapi: 'openapi',
  todowrite: 'todo',
  skillread: 'skill',
  memory_extract: 'remember',
  memory_search: 'recall',
  memory_recall: 'recall',
  memory_prune: 'forget',
};

const plain = (name: string): string => {
  const typed = name.trim().toLowerCase();
  return new Map(Object.entries(ALIASES)).get(typed) ?? typed;
};

export function offered(tools: Tool[], allowed: string[], disallowed: string[]): Tool[] {
  const sets = new Map(Object.entries(SETS));
  const wanted = allowed.map(plain).flatMap((name) => sets.get(name) ?? name);
  const isIn = (names: string[], { name, group = name }: Tool) =>
    ['**', name.toLowerCase(), group].some((each) => names.includes(each));
  return tools.filter((tool) => isIn(wanted, tool) && !isIn(disallowed.map(plain), tool));
}
