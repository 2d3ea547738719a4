import { createHmac } from 'node:crypto';
import * as z from 'zod';
import { oneLine } from '../../diagnostics/text.ts';
import { runShell } from '../../process/run.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Loop } from '../state.ts';
import type { Channel } from './channels.ts';

/** What a webhook or a command gets. Its keys are public. */
export type Notice = Pick<Loop, 'state' | 'reason' | 'detail' | 'verified' | 'iteration' | 'maxIterations'> & {
  text: string;
  project: string;
  goal: string;
};

/** Shorter than the time that a host gives the hook at a session's end, except for Codex's three seconds. */
const TIMEOUT_MS = 8000;

const sign = (key: string, text: string) => createHmac('sha256', key).update(text).digest('base64');

/** Both services answer a refusal with status 200. */
const BotReply = z.object({ code: z.number(), msg: z.string(), errcode: z.number(), errmsg: z.string() }).partial();

/** Throws if the notice did not arrive. */
export async function send({ root, system }: Workspace, channel: Channel, notice: Notice): Promise<void> {
  if (channel.type === 'command') {
    const env = { ...system.env, SOLOBOT_NOTICE: notice.text };
    const options = { cwd: root, env, platform: system.platform, input: JSON.stringify(notice), timeoutMs: TIMEOUT_MS };
    const { exitCode, output } = await runShell(channel.command, options);
    if (exitCode !== 0)
      throw new Error(`the command ${exitCode === null ? 'timed out' : `exited ${exitCode}`}: ${oneLine(output, 200)}`);
    return;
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
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (channel.type === 'webhook') return void (await response.body?.cancel());
  const { code, msg, errcode, errmsg } = BotReply.parse(await response.json());
  if (code || errcode) throw new Error(`the bot answered ${code || errcode}: ${oneLine(msg ?? errmsg ?? '', 200)}`);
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
