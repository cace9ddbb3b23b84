// How a conversation shares the model's window.

/** On the safe side for code and logs. */
export const CHARS_PER_TOKEN = 3;
const LONGEST_REPLY_TOKENS = 16_384;

export interface TokenBudget {
  window: number;
  replyTokens: number;
  promptTokens: number;
}

export function tokenBudgetOf(window: number): TokenBudget {
  const replyTokens = Math.min(Math.floor(window / 4), LONGEST_REPLY_TOKENS);
  return { window, replyTokens, promptTokens: window - replyTokens };
}
