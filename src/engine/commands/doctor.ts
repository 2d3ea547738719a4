import type { Command } from '../../commands/command.ts';
import { CHECKS, examine } from '../../commands/doctor.ts';
import { formatDiagnostic, isError } from '../../diagnostics/diagnostic.ts';
import { count, paragraphs } from '../../diagnostics/text.ts';
import { readable } from '../../workspace/readable.ts';

const SEVERITIES = ['error', 'warning', 'info'];

export const doctor: Command = {
  name: 'doctor',
  summary: 'Find what silently fails in the memory, the settings, the plan and the hooks',
  async run(caller) {
    const findings = readable(caller.workspace, await examine(caller)).sort(
      (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
    );
    const errors = findings.filter(isError).length;
    const warnings = findings.filter(({ severity }) => severity === 'warning').length;
    const subjects = [...new Set(CHECKS.map(({ subject }) => subject))].join(', ');
    const summary = `Checked ${subjects}: ${count(errors, 'error')}, ${count(warnings, 'warning')}.`;
    return {
      data: { findings },
      text: paragraphs(...findings.map(formatDiagnostic), summary),
      exitCode: errors + warnings > 0 ? 1 : 0,
    };
  },
};
