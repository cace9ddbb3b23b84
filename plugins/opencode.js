import { tell } from './tell.js';

const GUARDED = /^(bash|write|edit|multiedit|patch|apply_patch)$/;

export const Drift = async ({ directory, client }) => {
  // A sub-agent has a session of its own, but works in its parent's turn.
  const parents = new Map();
  const rootOf = (session) => (parents.has(session) ? rootOf(parents.get(session)) : session);
  const send = async (name, session, more) => {
    const answer = await tell({ hook_event_name: name, session_id: rootOf(session), cwd: directory, ...more });
    if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: 'info' } }).catch(() => {});
    return answer;
  };
  return {
    async 'chat.message'({ sessionID }) {
      if (!parents.has(sessionID)) await send('UserPromptSubmit', sessionID);
    },
    async 'tool.execute.before'({ tool, sessionID, callID }, { args }) {
      if (!GUARDED.test(tool)) return;
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
      const { decision, reason } = await send('PreToolUse', sessionID, call);
      if (decision === 'deny') throw new Error(reason);
    },
    async 'tool.execute.after'({ tool, sessionID, callID }, result) {
      if (!GUARDED.test(tool)) return;
      const response = { exit_code: tool === 'bash' ? result?.metadata?.exit : 0 };
      await send('PostToolUse', sessionID, { tool_name: tool, tool_use_id: callID, tool_response: response });
    },
    async event({ event: { type, properties } }) {
      if (type === 'session.created' && properties.info.parentID)
        parents.set(properties.info.id, properties.info.parentID);
      if (type === 'session.idle' && !parents.has(properties.sessionID)) await send('Stop', properties.sessionID);
    },
  };
};
