import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { call, command } from '../api.ts';
import { Editor } from '../parts/editor.tsx';
import { Card, Hint, Some } from '../parts/layout.tsx';
import { Notice, Notices } from '../parts/notices.tsx';
import { Reseal } from '../run/amend.tsx';
import { useLoad } from '../state.ts';
import { t } from '../texts/texts.ts';
import { Explain } from './explain.tsx';
import { Notes } from './notes.tsx';
import { Budget, Tiers } from './tiers.tsx';

/** `sealed`: a loop is under way, and keeps to its own copy of the plan. */
export function MemoryPage({ path, sealed }: { path?: string; sealed: boolean }) {
  const { data: memory, problems } = useLoad(() => call('memory', {}));
  const findings = useLoad(() => command<{ findings: Diagnostic[] }>('doctor')).data?.findings;
  if (!memory) return <Notices of={problems} />;

  const about = (file: string) => findings?.filter((found) => found.file === file) ?? [];
  const listed = new Set([...memory.plan, ...memory.tiers.flatMap(({ files }) => files.map((file) => file.path))]);
  const others = findings?.filter(({ file }) => !listed.has(file ?? '') && file !== path);
  const { reseal } = t.memory;
  return (
    <div class="columns sidebar">
      <div class="stack">
        <Budget memory={memory} />
        <Tiers memory={memory} chosen={path} about={about} />
      </div>
      <div class="stack">
        <Explain />
        {path && (
          <Editor key={path} path={path} findings={about(path)}>
            {sealed && memory.plan.slice(0, 2).includes(path) && (
              <div class="notice info">
                <span>{reseal.text}</span>
                <Reseal />
              </div>
            )}
          </Editor>
        )}
        <Notes />
        {others && (
          <Card title={t.memory.doctor}>
            {others.length === 0 && <Hint text={t.memory.healthy} />}
            <Some of={others} first={20}>
              {(found) => (
                <li>
                  <Notice of={found} />
                </li>
              )}
            </Some>
          </Card>
        )}
      </div>
    </div>
  );
}
