import type { Command } from '../../commands/command.ts';
import { NO_MEMORY, outsideProject } from '../../commands/memory.ts';
import { loadConfig } from '../../config/config.ts';
import { untrustedWarning } from '../../config/trust.ts';
import { Failure, fail } from '../../diagnostics/diagnostic.ts';
import { count, lines, paragraphs } from '../../diagnostics/text.ts';
import { explainMemory, type Verdict } from '../../memory/explain.ts';
import { projectPath } from '../../workspace/paths.ts';

export const explain: Command = {
  name: 'explain',
  summary: 'List every source of memory, with why it does or does not apply to a file',
  argument: { label: 'path', kind: 'words', required: true },
  async run({ workspace }, { args: [typed = '', ...more] }) {
    if (more.length > 0) fail('usage', 'Name one file. A name with spaces needs quotes.');
    const path = projectPath(workspace, typed);
    if (path === undefined) throw new Failure([{ ...outsideProject(typed), severity: 'error' }]);
    const config = loadConfig(workspace);
    const { verdicts, diagnostics } = await explainMemory(workspace, config.settings, path);
    const group = (title: string, applies: boolean) => {
      const own = verdicts.filter((verdict) => verdict.applies === applies);
      return own.length > 0 && lines(title, ...own.map(describe));
    };
    return {
      data: { path, sources: verdicts },
      text: paragraphs(group(`Applies to ${path || '.'}:`, true), group('Does not apply:', false)) || NO_MEMORY,
      diagnostics: [...config.diagnostics, ...config.untrusted.map(untrustedWarning), ...diagnostics],
    };
  },
};

const describe = ({ path, tier, size, why }: Verdict) =>
  `  ${path} (${tier}${size === null ? '' : `, ${count(size, 'character')}`}): ${why}`;
