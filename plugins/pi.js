import { tell } from './tell.js';

const GUARDED = /^(bash|powershell|write|edit)$/;

function exitCodeOf({ isError, content }) {
  const text = content?.map((part) => part.text).join('') ?? '';
  return isError ? Number(/exited with code (\d+)\s*$/.exec(text)?.[1] ?? 1) : 0;
}

export default function drift(pi) {
  let turn;
  const send = async (name, context, more) => {
    const session = context.sessionManager.getSessionId();
    const answer = await tell({
      hook_event_name: name,
      session_id: session,
      prompt_id: turn,
      cwd: context.cwd,
      ...more,
    });
    if (answer.notice && context.hasUI) context.ui.notify(answer.notice, 'info');
    return answer;
  };
  // `agent_start` and `agent_end` repeat on each retry, so they do not mark a turn.
  pi.on('before_agent_start', async ({ prompt }, context) => {
    turn = crypto.randomUUID();
    await send('UserPromptSubmit', context, { prompt });
  });
  pi.on('agent_settled', async (_event, context) => void (await send('Stop', context)));
  pi.on('tool_call', async ({ toolName, toolCallId, input }, context) => {
    if (!GUARDED.test(toolName)) return undefined;
    // pi drops an @ before a path.
    const given = { ...input, path: input.path?.replace?.(/^@/, '') };
    const call = { tool_name: toolName, tool_use_id: toolCallId, tool_input: given, can_ask: context.hasUI };
    const { decision, reason } = await send('PreToolUse', context, call);
    if (decision === 'deny') return { block: true, reason };
    if (decision !== 'ask' || (await context.ui.confirm('Run it all the same?', reason))) return undefined;
    return { block: true, reason: `The user refused this. ${reason}` };
  });
  pi.on('tool_result', async (event, context) => {
    if (!GUARDED.test(event.toolName)) return;
    const response = { exit_code: exitCodeOf(event) };
    await send('PostToolUse', context, {
      tool_name: event.toolName,
      tool_use_id: event.toolCallId,
      tool_response: response,
    });
  });
}
