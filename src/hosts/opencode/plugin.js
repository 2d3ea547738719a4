// SoloBot's plugin for OpenCode, put here by `solobot install opencode`. It passes events to `solobot hook opencode`.
import { execFile } from 'node:child_process';

const LAUNCHER = ['solobot'];

/** `opencode run` has no screen, and exits when the agent first stops. */
const HEADLESS = process.argv.slice(2).find((word) => !word.startsWith('-')) === 'run';

/** Marks the parts that this plugin writes, which are not the user's words. */
const ours = (text, kind) => ({ type: 'text', text, [kind]: true, metadata: { solobot: true } });

function hook(cwd, input) {
  return new Promise((resolve) => {
    const [program, ...args] = LAUNCHER;
    const child = execFile(program, [...args, 'hook', 'opencode'], { cwd, maxBuffer: 2 ** 26 }, (error, stdout) => {
      try {
        resolve(JSON.parse(stdout));
      } catch (thrown) {
        resolve({ notice: `SoloBot did not answer. Run \`solobot install opencode\` again.\n${error ?? thrown}` });
      }
    });
    child.stdin.on('error', () => {}).end(JSON.stringify({ ...input, pid: process.pid }));
  });
}

export const SoloBot = async ({ client, directory }) => {
  // Installed for both the user and the project, it would end every iteration twice.
  const served = Symbol.for('solobot');
  if (client[served]) return {};
  client[served] = true;

  const chats = new Map();
  const busy = new Set();
  const checks = new Map();
  let setup = {};

  const infoOf = async (id) => (await client.session.get({ path: { id } })).data ?? {};
  const lastOf = async (id) => (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.[0];

  async function open(id) {
    const { parentID } = await infoOf(id);
    const who = parentID ? { session: (await chatOf(parentID)).who.session, agent: id } : { session: id };
    const chat = { id, who, queue: Promise.resolve(), calls: 0, unsent: [], sent: [] };
    await show(chat, setup.notice);
    await tell(chat, { event: 'start', reason: 'new' });
    return chat;
  }

  function chatOf(id) {
    if (!chats.has(id)) chats.set(id, open(id));
    return chats.get(id);
  }

  /** One event at a time, since OpenCode runs the tool calls of a reply side by side. */
  async function tell(chat, event) {
    chat.queue = chat.queue.then(() => hook(directory, { ...chat.who, ...event }));
    const reply = await chat.queue;
    if (reply.context) chat.unsent.push(reply.context);
    await show(chat, reply.notice);
    return reply;
  }

  /** A message that names no agent and model would switch the session to the default ones. */
  async function post(id, parts, noReply) {
    const { agent, model } = await infoOf(id);
    const choice = model && { model: { providerID: model.providerID, modelID: model.id }, variant: model.variant };
    await client.session[noReply ? 'prompt' : 'promptAsync']({
      path: { id },
      body: { agent, ...choice, parts, noReply },
    });
  }

  /** A `lasting` text goes into the conversation, unseen by the model, unless that would prolong a turn. */
  async function show({ id }, message, lasting) {
    if (!message) return;
    if (HEADLESS) process.stderr.write(`${message}\n`);
    else if (lasting && !busy.has(id)) await post(id, [ours(message, 'ignored')], true);
    else await client.tui.showToast({ body: { message, variant: 'info', duration: 15_000 } });
  }

  async function stopped(chat) {
    const last = await lastOf(chat.id);
    // After an error, OpenCode goes idle twice: first before the message holds that error.
    if (!last?.info.time.completed || last.info.id === chat.answered) return;
    chat.answered = last.info.id;
    chat.overtaken = false;
    const { continue: next, notice } = await hook(directory, { ...chat.who, event: 'idle', last, headless: HEADLESS });
    const goOn = next && !chat.overtaken && !HEADLESS;
    if (goOn) return post(chat.id, [ours(notice ?? 'SoloBot', 'ignored'), ours(next, 'synthetic')]);
    if (next) chat.unsent.push(next);
    await show(chat, notice, true);
  }

  /** An idle during a check means that the user has aborted, or had a turn of their own meanwhile. */
  async function idle(id) {
    const chat = await chats.get(id);
    if (!chat || chat.who.agent) return;
    chat.overtaken = true;
    const check = Promise.resolve(checks.get(id)).then(() => stopped(chat));
    checks.set(
      id,
      check.catch((thrown) => show(chat, `SoloBot: ${thrown.message}`)),
    );
  }

  return {
    async config(config) {
      setup = await hook(directory, { event: 'config' });
      config.command = { ...config.command, ...setup.commands };
      config.mcp = { solobot: { type: 'local', command: [...LAUNCHER, 'mcp'] }, ...config.mcp };
    },

    async 'command.execute.before'({ command, sessionID, arguments: args }, { parts }) {
      if (!Object.hasOwn(setup.commands ?? {}, command)) return;
      const chat = await chatOf(sessionID);
      const reply = await hook(directory, { ...chat.who, event: 'command', command, args, headless: HEADLESS });
      if (reply.continue) {
        const attached = parts.filter(({ type }) => type === 'file');
        parts.splice(0, parts.length, ours(reply.notice, 'ignored'), ours(reply.continue, 'synthetic'), ...attached);
        return;
      }
      await show(chat, reply.notice, true);
      // OpenCode has no other way to keep a command from the model.
      throw new Error('SoloBot has answered this command.');
    },

    async 'chat.message'({ sessionID }, { parts }) {
      if (parts.some(({ metadata }) => metadata?.solobot)) return;
      const chat = await chatOf(sessionID);
      const typed = parts.filter(({ type, synthetic, ignored }) => type === 'text' && !synthetic && !ignored);
      if (chat.who.agent || typed.length === 0) return;
      await tell(chat, { event: 'prompt', text: typed.map(({ text }) => text).join('\n') });
    },

    /** Runs before every request. What SoloBot has said is not stored, and goes back in at the same place each time. */
    async 'experimental.chat.messages.transform'(_, { messages }) {
      const user = messages.findLast(({ info }) => info.role === 'user')?.info;
      if (!user) return;
      const chat = await chatOf(user.sessionID);
      const summary = messages.findLast(({ info }) => info.summary === true && !info.error)?.info.id;
      if (summary && summary !== chat.summary) {
        Object.assign(chat, { summary, calls: 0, unsent: [], sent: [] });
        await tell(chat, { event: 'start', reason: 'compact' });
      }
      if (chat.calls > 0) await tell(chat, { event: 'tools-done', calls: chat.calls });
      chat.calls = 0;
      if (chat.unsent.length > 0) chat.sent.push({ after: messages.at(-1).info.id, text: chat.unsent.join('\n\n') });
      chat.unsent = [];
      for (const { after, text } of chat.sent.toReversed()) {
        const at = messages.findIndex(({ info }) => info.id === after);
        messages.splice(Math.max(at, 0) + 1, 0, { info: user, parts: [ours(text, 'synthetic')] });
      }
    },

    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      const chat = await chatOf(sessionID);
      chat.calls++;
      const reply = await tell(chat, { event: 'tool', tool, input: args });
      if (reply.deny) throw new Error(reply.deny);
      Object.assign(args, reply.input);
    },

    async 'tool.execute.after'({ tool, sessionID, args }) {
      if (tool === 'todowrite') await tell(await chatOf(sessionID), { event: 'todos', input: args });
    },

    /** By this, the command line knows the shell of a loop's agent. */
    async 'shell.env'({ sessionID }, { env }) {
      if (sessionID) env.SOLOBOT_SESSION = (await chatOf(sessionID)).who.session;
    },

    async event({ event: { type, properties } }) {
      if (type === 'session.status') busy[properties.status.type === 'idle' ? 'delete' : 'add'](properties.sessionID);
      if (type === 'session.idle') await idle(properties.sessionID);
      if (type === 'session.deleted') await hook(directory, { event: 'end', session: properties.info.id });
    },

    async dispose() {
      if (HEADLESS) await Promise.all(checks.values());
      for (const { who } of await Promise.all(chats.values())) {
        if (!who.agent) await hook(directory, { ...who, event: 'end' });
      }
    },
  };
};
