import type { Command, Input, Outcome } from '../commands/command.ts';
import { TRUST_FLAG } from '../commands/flags.ts';
import type { Caller } from '../workspace/caller.ts';

/** `solobot cli`. What it runs is in a bundle of its own, which `start` loads. */
export const agentCommand = (start: (caller: Caller, input: Input) => Promise<Outcome>): Command => ({
  name: 'cli',
  summary: "Talk to SoloBot's built-in agent, on your own models",
  flags: [
    {
      name: 'print',
      short: 'p',
      summary: 'Answer this prompt and exit; `-` reads it from stdin',
      value: { label: 'PROMPT', kind: 'text' },
    },
    {
      name: 'model',
      summary: 'An entry of `models`, in place of `defaultModel`',
      value: { label: 'NAME', kind: 'word' },
    },
    {
      name: 'allow',
      summary: 'Allow this unasked, as in `bash` or `"bash(npm *)"`; may be repeated',
      value: { label: 'RULE', kind: 'text' },
    },
    { name: 'skip-permissions', summary: 'Allow every tool unasked' },
    { name: 'continue', summary: "With -p, go on with this folder's last session" },
    { name: 'session', summary: 'Go on with this session', value: { label: 'ID', kind: 'word' } },
    TRUST_FLAG,
    {
      name: 'allow-command',
      summary: 'Allow exactly this shell line, for the runner',
      value: { label: 'CMD', kind: 'text' },
      hidden: true,
    },
    { name: 'events', summary: 'Print what happens as JSON lines, for the runner', hidden: true },
    { name: 'judge', summary: "Give the model's opinion of the case on stdin, for the guard", hidden: true },
    {
      name: 'review',
      summary: 'Answer the prompt on stdin with tools that only read this folder, for the guard',
      value: { label: 'FOLDER', kind: 'text' },
      hidden: true,
    },
  ],
  run: start,
});
