// A hook's answer, in each client's own form.
import type { HookEvent, Objection } from './event.ts';

function decisionFields({ agent }: HookEvent, { decision, reason }: Objection): object {
  if (agent === 'gemini') return { decision, reason };
  if (agent === 'cursor') return { permission: decision, user_message: reason, agent_message: reason };
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: decision, permissionDecisionReason: reason },
  };
}

/** The notices are for the user. Cursor has no place for them. */
export function answerTo(event: HookEvent, objection: Objection | undefined, notices: readonly string[]): object {
  return {
    ...(objection && decisionFields(event, objection)),
    ...(notices.length > 0 && event.agent !== 'cursor' && { systemMessage: `Drift: ${notices.join(' ')}` }),
  };
}
