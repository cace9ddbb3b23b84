// Writes a reply token by token, and tells how likely each was. The library's chat tells no probabilities.
import { type Logprob, TOP_LOGPROBS } from '../providers/logprobs.ts';
import type { Sequence, Vocabulary } from './sequence.ts';

/** Probabilities come only for the tokens that sampling keeps. These few hold nearly all the weight. */
const CANDIDATES = 40;

export async function* weighedTokens(
  sequence: Sequence,
  vocabulary: Vocabulary,
  prompt: number[],
  temperature: number,
): AsyncGenerator<{ content: string; logprob: Logprob; isEnd: boolean }> {
  await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
  const sampling = { temperature: temperature || 1, topK: CANDIDATES, topP: 1, seed: 1, yieldEogToken: true };
  const steps = sequence.evaluateWithMetadata(prompt.slice(sequence.nextTokenIndex), { probabilities: true }, sampling);
  const written = prompt.slice(-8);
  /** The tokens of a character that is not yet whole. */
  const held: number[] = [];
  const textOf = (token: number): string =>
    vocabulary.isEogToken(token) ? '' : vocabulary.detokenize([...held, token], false, written.slice(-8));
  try {
    for (let step = await steps.next(); !step.done; ) {
      const { token: sampled, probabilities } = step.value;
      const weighed = (token: number): Logprob => ({
        token: textOf(token),
        logprob: Math.log(probabilities.get(token) ?? 0),
      });
      const likeliest = [...probabilities.keys()].slice(0, TOP_LOGPROBS);
      const token = temperature > 0 ? sampled : (likeliest[0] ?? sampled);
      const logprob = { ...weighed(token), top_logprobs: likeliest.map(weighed) };
      held.push(token);
      const isWhole = !logprob.token.endsWith('\ufffd') || held.length > 3;
      if (isWhole) {
        written.push(...held.splice(0));
        yield { content: logprob.token, logprob, isEnd: vocabulary.isEogToken(token) };
      }
      step = await steps.next(token);
    }
  } finally {
    await steps.return();
  }
}
