// Logs each change of a loop, and sends a notice to the user's channels when a loop stops by itself.

import { createHmac } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { readJsonObject } from '../config/parse.ts';
import { type Mask, redactor } from '../config/redact.ts';
import { maskText } from '../config/secrets.ts';
import { isTrusted, type TrustRequest, trustedPath } from '../config/trust.ts';
import { attempt, type Diagnostic, fail, formatDiagnostics, located, parseJson } from '../diagnostics/diagnostic.ts';
import { clip, count, lines, oneLine, printable } from '../diagnostics/text.ts';
import { runShell } from '../process/run.ts';
import { describeResult } from '../proof/commands.ts';
import { opinionText } from '../proof/gates/reviewer.ts';
import { logFailure, writeLog } from '../workspace/log.ts';
import { displayPath, PROJECT_FILES } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { recordDelivery } from './lost-notices.ts';
import { readSeal } from './runs.ts';
import type { JournalEntry, Loop } from './state.ts';

/** Built when first needed, since every start loads this file and few read a channel. */
const ChannelFile = z.lazy(() => {
  const url = z
    .string()
    .trim()
    .pipe(z.url({ protocol: /^https?$/ }));
  const bot = { url, secret: z.string().trim().optional() };

  return z.discriminatedUnion('type', [
    z.strictObject({ type: z.literal('feishu'), ...bot }),
    z.strictObject({ type: z.literal('dingtalk'), ...bot }),
    z.strictObject({ type: z.literal('webhook'), url, headers: z.record(z.string(), z.string()).optional() }),
    z.strictObject({ type: z.literal('command'), command: z.string().trim().min(1) }),
  ]);
});

export type Channel = z.output<typeof ChannelFile> & { file: string };

export interface Channels {
  active: Channel[];
  untrusted: TrustRequest[];
  diagnostics: Diagnostic[];
}

/** The user's channels and the project's. Never throws. */
export function readChannels(workspace: Workspace): Channels {
  const found: Channels = { active: [], untrusted: [], diagnostics: [] };
  for (const base of new Set([workspace.system.home, workspace.root])) {
    const [folder, isUsers] = [join(base, PROJECT_FILES.channels), base === workspace.system.home];
    const names = attempt(found.diagnostics, () => (statOf(folder)?.isDirectory() ? readdirSync(folder) : [])) ?? [];
    // SolonCode keeps its chat bindings in a folder of this name.
    for (const name of names.filter((each) => each.endsWith('.json') && !each.endsWith('-bindings.json'))) {
      attempt(found.diagnostics, () => {
        const channel = readChannel(isUsers ? join(folder, name) : trustedPath(workspace, join(folder, name)));
        const request = requestFor(channel);
        if (isUsers || isTrusted(workspace, request)) found.active.push(channel);
        else found.untrusted.push(request);
      });
    }
  }
  return found;
}

function readChannel(file: string): Channel {
  const { data, error } = ChannelFile.safeParse(readJsonObject(file));
  if (data) return { ...data, file };
  const causes = error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ');
  return fail('bad-channel', `This is not a channel (${causes}), so it gets no notice.`, {
    file,
    fix: 'See docs/notices.md.',
  });
}

/** A bot's address is its password, so only the server is shown. */
function requestFor({ file, ...channel }: Channel): TrustRequest {
  const effect =
    channel.type === 'command'
      ? `runs \`${maskText(channel.command)}\` when a loop stops`
      : `sends each loop's goal and outcome to ${new URL(channel.url).origin}`;
  return { effect, file, line: null, unmasked: () => JSON.stringify(channel) };
}

/** What a webhook or a command gets. Its keys are public. */
export type Notice = Pick<Loop, 'state' | 'reason' | 'detail' | 'verified' | 'iteration' | 'maxIterations'> & {
  text: string;
  project: string;
  goal: string;
};

/** Shorter than the time that a host gives the hook at a session's end, except for Codex's three seconds. */
const TIMEOUT_MS = 8000;
/** Feishu refuses some messages on the hour and the half hour, and takes them a moment later. */
const RETRY_AFTER_MS = 2000;

const sign = (key: string, text: string) => createHmac('sha256', key).update(text).digest('base64');

/** Throws if the notice did not arrive. */
async function send({ root, system }: Workspace, channel: Channel, notice: Notice): Promise<void> {
  if (channel.type === 'command') {
    const env = { ...system.env, SOLOBOT_NOTICE: notice.text };
    const options = { cwd: root, env, platform: system.platform, input: JSON.stringify(notice), timeoutMs: TIMEOUT_MS };
    const { exitCode, output } = await runShell(channel.command, options);
    if (exitCode === 0) return;
    const said = oneLine(output, 200);
    throw new Error(`the command ${exitCode === null ? 'timed out' : `exited ${exitCode}`}${said && `: ${said}`}`);
  }
  const { url, body } = requestOf(channel, notice, system.now().getTime());
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(channel.type === 'webhook' && channel.headers) },
    body: JSON.stringify(body),
    // Trust was given to this address.
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok && channel.type === 'webhook') return void (await response.body?.cancel());
  const text = await response.text();
  const reply = Object(parseJson(text));
  // Both bots answer most refusals with status 200. `StatusCode` is Feishu's older name.
  const code = reply.code ?? reply.errcode ?? reply.StatusCode;
  if (response.ok && String(code) === '0') return;
  const words = reply.msg ?? reply.errmsg ?? reply.StatusMessage ?? reply.message ?? text;
  const said = oneLine(withoutSecretsOf(channel, String(words)), 200);
  const status = response.ok ? 'the bot answered' : `the server answered ${response.status}${code ? ', code' : ''}`;
  const what = code ? ` ${oneLine(String(code), 40)}` : response.ok ? ' with no code' : '';
  throw new Error(`${status}${what}${said && `: ${said}`}`);
}

/** An error page may quote the request, and a channel's address is its password. */
function withoutSecretsOf(channel: Exclude<Channel, { type: 'command' }>, text: string): string {
  const { pathname, searchParams } = new URL(channel.url);
  const headers = Object.values((channel.type === 'webhook' && channel.headers) || {});
  return [...pathname.split('/'), ...searchParams.values(), ...headers.flatMap((value) => value.split(' '))]
    .filter((part) => part.length >= 8)
    .reduce((rest, part) => rest.replaceAll(part, '****'), text);
}

function requestOf(channel: Exclude<Channel, { type: 'command' }>, notice: Notice, now: number) {
  const url = new URL(channel.url);
  if (channel.type === 'webhook') return { url, body: notice };
  const { secret } = channel;
  if (channel.type === 'feishu') {
    // Feishu signs nothing, with the time in seconds and the secret as the key. Its text knows <at> tags.
    const timestamp = String(Math.floor(now / 1000));
    const signed = secret && { timestamp, sign: sign(`${timestamp}\n${secret}`, '') };
    return { url, body: { ...signed, msg_type: 'text', content: { text: notice.text.replaceAll('<', '＜') } } };
  }
  // DingTalk signs the time in milliseconds and the secret, and takes both in the address.
  if (secret) {
    url.searchParams.set('timestamp', String(now));
    url.searchParams.set('sign', sign(secret, `${now}\n${secret}`));
  }
  return { url, body: { msgtype: 'text', text: { content: notice.text } } };
}

const NOT_LOGGED = ['checking', 'anchored', 'said', 'settled'];

/** Logs a journal entry and, if the loop has stopped by itself, sends the notices. Nothing here can fail the loop. */
export async function announce(workspace: Workspace, before: Loop | undefined, entry: JournalEntry): Promise<void> {
  const { event, loop } = entry;
  if (NOT_LOGGED.includes(event.type) || (event.type === 'spent' && before?.state === loop.state)) return;
  const mask = redactor(workspace);
  writeLog(workspace, mask(logText(entry)));
  if (before?.state !== 'running' || loop.state === 'running' || loop.state === 'cancelled' || loop.reason === 'user')
    return;

  // A notice leaves the machine, so even a short `password=…` is masked.
  const safe: Mask = (text) => maskText(mask(printable(text)));
  const { active, diagnostics } = readChannels(workspace);
  if (diagnostics.length > 0) writeLog(workspace, safe(formatDiagnostics(diagnostics)));
  const notice = active.length > 0 && logFailure(workspace, 'write the notice', () => noticeOf(workspace, entry, safe));
  if (!notice) return;
  const arrivesAt = async (channel: Channel) => {
    const failure = await send(workspace, channel, notice).catch(
      (thrown: Error) => (thrown.cause as Error | undefined)?.message || thrown.message,
    );
    writeLog(
      workspace,
      `notice to ${displayPath(workspace, channel.file)}: ${failure ? `FAILED, ${safe(failure)}` : 'sent'}`,
    );
    // After each try, since a host may end its hook before the second.
    recordDelivery(workspace, channel.file, failure ? safe(failure) : undefined);
    return !failure;
  };
  await Promise.all(
    active.map(async (channel) => (await arrivesAt(channel)) || sleep(RETRY_AFTER_MS).then(() => arrivesAt(channel))),
  );
}

const labelOf = ({ state, reason }: Loop) => (reason ? `${state} (${reason})` : state);

function logText({ event, loop }: JournalEntry): string {
  return lines(
    `run ${loop.run}, iteration ${loop.iteration}: ${event.type}; ${labelOf(loop)}`,
    loop.detail,
    'failure' in event && event.failure && `the agent failed: ${event.failure}`,
    ...('evidence' in event ? event.evidence.map((result) => `${result.command}: ${describeResult(result)}`) : []),
    ...(event.type === 'iteration'
      ? loop.findings.slice(0, 10).map((found) => `${found.severity}: ${located(found)}`)
      : []),
  );
}

function noticeOf(workspace: Workspace, { loop, event }: JournalEntry, safe: Mask): Notice {
  const opinion = event.type === 'iteration' ? event.proof?.opinion : null;
  const { state, reason, verified, iteration, maxIterations } = loop;
  const { plan, prompt } = readSeal(workspace, loop);
  const [goal, detail] = [oneLine(safe(plan.summary || prompt), 300), loop.detail && clip(safe(loop.detail), 2000)];
  const text = lines(
    `SoloBot in ${printable(basename(workspace.root))}: ${labelOf(loop)} after ${count(iteration, 'iteration')}.`,
    `Goal: ${goal}`,
    detail,
    opinion?.problem && safe(opinionText(opinion)),
  );
  return { text, project: workspace.root, goal, state, reason, detail, verified, iteration, maxIterations };
}
