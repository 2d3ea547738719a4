import { dirname } from 'node:path';
import * as z from 'zod';
import { fail } from '../../diagnostics/diagnostic.ts';
import { listUpTo } from '../../diagnostics/text.ts';
import type { AgentFile } from '../../memory/agent-files.ts';
import { defineTool, type KitLoader } from '../tools/tool.ts';
import { type Document, flagOf, folded, named, readDocument, readDocuments } from './documents.ts';
import { matchesText, SKILL_TOOL, skillsText, skillText } from './texts.ts';

const MAX_MATCHES = 8;

/** A model is told each skill's name and purpose, and reads the rest when it needs it. */
export const skillKit: KitLoader = (scene) => {
  const denied = scene.settings['permission.disallowedSkills'].map((name) => folded(name).replace(/\/\**$/, ''));
  const isAllowed = ({ name, pool }: AgentFile) =>
    ![name, `${pool}/${name}`]
      .map(folded)
      .some((path) => denied.some((each) => each === '*' || `${path}/`.startsWith(`${each}/`)));
  const skills = readDocuments(scene, 'skills', isAllowed).filter(
    ({ data }) => flagOf(data.enabled) !== false && !flagOf(data['disable-model-invocation']),
  );
  if (skills.length === 0) return { tools: [] };

  const tool = defineTool({
    name: 'skill',
    description: SKILL_TOOL,
    input: z.object({ name: z.string().trim().min(1) }),
    prepare({ name }) {
      const skill = named(skills, name);
      return {
        subject: skill?.name ?? name,
        run: async () => (skill ? skillText(dirname(skill.file), readDocument(skill).body) : search(skills, name)),
      };
    },
  });
  return { tools: [tool], instructions: skillsText(skills) };
};

function search(skills: Document[], query: string): string {
  // Chinese has no spaces between its words.
  const words = [...new Intl.Segmenter('zh', { granularity: 'word' }).segment(folded(query))]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment);
  const scoreOf = ({ name, description }: Document) =>
    words.filter((word) => folded(`${name} ${description}`).includes(word)).join('').length;
  const matches = skills.filter(scoreOf).sort((a, b) => scoreOf(b) - scoreOf(a));
  if (matches.length > 0) return matchesText(matches.slice(0, MAX_MATCHES));
  const names = skills.map(({ name }) => name);
  return fail('no-skill', `No skill matches "${query}".`, { fix: `Use ${listUpTo(names, 12)}, or go on without one.` });
}
