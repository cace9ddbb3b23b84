// Token probabilities, in the form that Ollama and OpenAI-compatible servers share.
import type { Token } from '../model.ts';

export interface Logprob {
  token: string;
  logprob: number;
  top_logprobs?: Logprob[] | undefined;
}

/** The token that was chosen, and the best other. */
export const TOP_LOGPROBS = 2;

const tokenOf = ({ token, logprob }: Logprob): Token => ({
  // Some servers spell out the token that ends a reply.
  text: /^<\|\w+\|>$/.test(token) ? '' : token,
  chance: Math.exp(logprob),
});

export function withTokens(earlier: Token[] | undefined, logprobs: Logprob[] | null | undefined): Token[] | undefined {
  if (!Array.isArray(logprobs)) return earlier;
  const tokens = logprobs.map((chosen) => {
    const rival = chosen.top_logprobs?.find(({ token }) => token !== chosen.token);
    return { ...tokenOf(chosen), rival: rival && tokenOf(rival) };
  });
  return [...(earlier ?? []), ...tokens];
}
