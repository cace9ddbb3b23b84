// A command mostly repeats its prompt: a name, or a recipe. Checking several guessed tokens at once is cheaper than
// writing them one by one, and a wrong guess changes nothing but the time.

const SHORTEST_MATCH = 3;
const LONGEST_MATCH = 8;
/** With the token before them they make four, which the CPU kernels take in one step. */
const GUESSED = 3;

/** What followed the last time that the text ended as it does now. */
export function nextTokens(tokens: readonly number[]): number[] {
  let best = { length: SHORTEST_MATCH - 1, end: -1 };
  for (let end = tokens.length - 1; end > 0 && best.length < LONGEST_MATCH; end--) {
    let length = 0;
    while (length < Math.min(end, LONGEST_MATCH) && tokens[end - 1 - length] === tokens.at(-1 - length)) length++;
    if (length > best.length) best = { length, end };
  }
  return best.end < 0 ? [] : tokens.slice(best.end, best.end + GUESSED);
}

/** node-llama-cpp's TokenPredictor. */
export function promptLookup(): object {
  let tokens: number[] = [];
  const nothing = (): void => {};
  return {
    reset({ stateTokens }: { stateTokens: number[] }): void {
      tokens = [...stateTokens];
    },
    pushTokens: (more: number[]): number => tokens.push(...more),
    predictTokens: (): number[] => nextTokens(tokens),
    updateInputTokens: nothing,
    stop: nothing,
    dispose: nothing,
  };
}
