import { tell } from './tell.js';

const GUARDED = /^(bash|shell|write|edit|multiedit|patch|apply_patch)$/;

/** What both versions do. `locate` gives a session's folder and its parent. */
function guard(locate, showNotice) {
  const turns = new Map();
  // A sub-agent has a session of its own, but works in its parent's turn.
  const rootOf = async (session) => {
    const { parentID } = await locate(session);
    return parentID ? rootOf(parentID) : session;
  };
  const send = async (name, session, more) => {
    const [root, { directory }] = [await rootOf(session), await locate(session)];
    const where = { session_id: root, prompt_id: turns.get(root), cwd: directory };
    const answer = await tell({ hook_event_name: name, ...where, ...more });
    if (answer.notice) showNotice(answer.notice);
    return answer;
  };
  return {
    async prompted(session, id, prompt) {
      if ((await rootOf(session)) !== session) return;
      turns.set(session, id);
      await send('UserPromptSubmit', session, { prompt });
    },
    async before(session, tool, id, input) {
      if (!GUARDED.test(tool)) return;
      const call = { tool_name: tool, tool_use_id: id, tool_input: input };
      const { decision, reason } = await send('PreToolUse', session, call);
      if (decision === 'deny') throw new Error(reason);
    },
    async after(session, tool, id, response) {
      if (!GUARDED.test(tool)) return;
      await send('PostToolUse', session, { tool_name: tool, tool_use_id: id, tool_response: response });
    },
    async idle(session) {
      if (turns.has(session)) await send('Stop', session);
    },
  };
}

/** OpenCode 1. */
async function server({ directory, client }) {
  const parents = new Map();
  const { prompted, before, after, idle } = guard(
    (session) => ({ directory, parentID: parents.get(session) }),
    (message) => client.tui.showToast({ body: { message, variant: 'info' } }).catch(() => {}),
  );
  return {
    async 'chat.message'({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => !part.synthetic);
      if (typed.length > 0) await prompted(sessionID, message.id, typed.map((part) => part.text ?? '').join(' '));
    },
    'tool.execute.before': ({ tool, sessionID, callID }, { args }) => before(sessionID, tool, callID, args),
    'tool.execute.after': ({ tool, sessionID, callID }, result) =>
      after(sessionID, tool, callID, { exit_code: tool === 'bash' ? result?.metadata?.exit : 0 }),
    async event({ event: { type, properties } }) {
      if (type === 'session.created') parents.set(properties.info.id, properties.info.parentID);
      if (type === 'session.idle') await idle(properties.sessionID);
    },
  };
}

function responseOf({ tool, status, result }) {
  if (status === 'error') return { exit_code: 1 };
  if (tool !== 'shell') return { exit_code: 0 };
  const { exit, shellID, status: state } = result.output ?? {};
  return state === 'running' ? { backgroundTaskId: shellID } : { exit_code: exit };
}

/** OpenCode 2, whose plugins have no place for a notice. */
async function setup(context) {
  const { prompted, before, after, idle } = guard(
    async (sessionID) => {
      const { parentID, location = context.location } = await context.session.get({ sessionID }).catch(() => ({}));
      return { parentID, directory: location.directory };
    },
    () => {},
  );
  await context.session.hook('prompt', (event) => prompted(event.sessionID, event.messageID, event.prompt.text));
  await context.tool.hook('execute.before', ({ sessionID, tool, id, input }) => before(sessionID, tool, id, input));
  await context.tool.hook('execute.after', (event) => after(event.sessionID, event.tool, event.id, responseOf(event)));
  const unloading = new AbortController();
  const watch = async () => {
    for await (const { type, data } of context.event.subscribe({ signal: unloading.signal }))
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) await idle(data.sessionID);
  };
  // Without these events, a turn still ends with the next prompt.
  watch().catch(() => {});
  return () => unloading.abort();
}

export default { id: 'drift', server, setup };
