import type { ComponentChildren } from 'preact';
import { type Diagnostic, isError } from '../../../diagnostics/diagnostic.ts';
import type { Tier } from '../../../memory/source.ts';
import { type Answer, call } from '../api.ts';
import { Ask, Field, ScopeField, type Typed } from '../parts/dialog.tsx';
import { Badge, Card, Some } from '../parts/layout.tsx';
import { go, href } from '../state.ts';
import { number, t } from '../texts/texts.ts';

type Memory = Answer<'memory'>;

/** What an empty tier offers to start. */
const FIRST_FILES: Partial<Record<Tier, string>> = {
  'user-memory': '~/.solobot/SOLOBOT.md',
  'project-memory': 'SOLOBOT.md',
  agent: '.solobot/AGENTS.md',
};

const percent = (share: number, budget: number) => `${Math.max(1, Math.round((100 * share) / budget))}%`;

export function Budget({ memory: { tiers, budget } }: { memory: Memory }) {
  const used = tiers.reduce((sum, { share }) => sum + share, 0);
  return (
    <Card title={t.memory.budget} aside={<span class="muted">{t.memory.used(number(used), number(budget))}</span>}>
      <div class="budget">
        {tiers.map(
          ({ tier, share }) =>
            share > 0 && (
              <span key={tier} class={tier} title={t.memory.tiers[tier]} style={{ width: percent(share, budget) }} />
            ),
        )}
      </div>
    </Card>
  );
}

async function createRule({ name = '', paths = '', scope, text = '' }: Typed) {
  const path = `${scope === 'user' ? '~/' : ''}.solobot/rules/${name.trim().replace(/\.md$/i, '')}.md`;
  const matter = paths.trim() && `---\npaths: ${JSON.stringify(paths.trim())}\n---\n\n`;
  const saved = await call('save', { path, version: null, text: `${matter}${text.trim()}\n` });
  go('memory', saved.path);
  return {};
}

export function Tiers({
  memory,
  chosen,
  about,
}: {
  memory: Memory;
  chosen?: string;
  about(path: string): Diagnostic[];
}) {
  const words = t.memory;
  const link = (path: string, detail?: ComponentChildren) => {
    const found = about(path);
    return (
      <li key={path}>
        <a class="item" href={href('memory', path)} aria-current={path === chosen}>
          <span class="path">{path}</span>
          {found.length > 0 && (
            <Badge tone={found.some(isError) ? 'error' : 'warning'}>{words.findings(found.length)}</Badge>
          )}
          {detail && <small class="muted">{detail}</small>}
        </a>
      </li>
    );
  };
  const newRule = (
    <Ask look="link" {...words.rule} submit={createRule}>
      <Field label={t.name}>
        <input name="name" required placeholder="api" />
      </Field>
      <ScopeField first="workspace" />
      <Field label={words.rule.paths} hint={words.rule.pathsHint}>
        <input name="paths" placeholder="src/api/**, !**/*.test.ts" />
      </Field>
      <Field label={words.rule.field}>
        <textarea name="text" rows={4} required />
      </Field>
    </Ask>
  );
  return (
    <>
      <Card title={words.order} aside={newRule}>
        {memory.tiers.map(({ tier, files, share }) => {
          const first = files.length === 0 && FIRST_FILES[tier];
          return (
            <div key={tier} class="tier">
              <h3>
                <span class={`swatch ${tier}`} />
                {words.tiers[tier]}
                <span class="end">
                  {share > 0 ? percent(share, memory.budget) : files.length === 0 && !first && words.none}
                </span>
                {first && (
                  <a href={href('memory', first)} aria-label={`${words.start} ${first}`}>
                    {words.start}
                  </a>
                )}
              </h3>
              <Some of={files} first={12}>
                {({ path, loads, detail }) =>
                  link(
                    path,
                    loads === 'by-path' || loads === 'always'
                      ? detail
                      : [words.loads[loads], words.reason(detail)].filter(Boolean).join(': '),
                  )
                }
              </Some>
            </div>
          );
        })}
      </Card>
      <Card title={words.plan}>
        <ul class="list tier">{memory.plan.map((path) => link(path))}</ul>
      </Card>
    </>
  );
}
