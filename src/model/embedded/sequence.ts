// What Drift uses of node-llama-cpp's objects. The package is installed on first use, so its own types are not here.

interface Sampled {
  token: number;
  /** The likeliest first. */
  probabilities: Map<number, number>;
}

export interface Sequence {
  nextTokenIndex: number;
  compareContextTokens(tokens: number[]): { firstDifferentIndex: number };
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>;
  clearHistory(): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  /** The token given to `next` takes the place of the sampled one. */
  evaluateWithMetadata(tokens: number[], wanted: object, sampling: object): AsyncGenerator<Sampled, void, number>;
  saveStateToFile(path: string): Promise<unknown>;
  loadStateFromFile(path: string, consent: { acceptRisk: true }): Promise<void>;
}

export interface Vocabulary {
  isEogToken(token: number): boolean;
  detokenize(tokens: number[], specialTokens: false, before: number[]): string;
}

type Detokenize = (tokens: readonly number[], showsSpecial?: boolean) => string;

export interface LoadedModel {
  fileInfo: { metadata: { tokenizer: { ggml: { model: string; tokens: string[]; token_type: number[] } } } };
  detokenize: Detokenize;
  tokenizer: (() => number[]) & { detokenize: Detokenize };
}
