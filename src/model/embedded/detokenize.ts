// For most byte-level vocabularies, llama.cpp tidies text as if it were prose: it drops a blank before `.`, `,`, `!`,
// `?` and `'s`. That turns `cp -r ../a .` into `cp -r../a.`, so Drift spells such tokens out itself.
import type { LoadedModel } from './sequence.ts';

const NORMAL_TOKEN = 1;

/** Such a vocabulary writes a printable byte as itself, and the others as the characters from U+0100 on. */
const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
const UNPRINTABLE = Array.from({ length: 256 }, (_, byte) => byte).filter((byte) => !isPrintable(byte));
const byteOf = (char: string): number => UNPRINTABLE[char.charCodeAt(0) - 256] ?? char.charCodeAt(0);

/** Replaces the model's own way from tokens to text, which the library's chat uses too. */
export function keepBlanks(model: LoadedModel): void {
  const { model: kind, tokens: spellings, token_type: types } = model.fileInfo.metadata.tokenizer.ggml;
  if (kind !== 'gpt2') return;
  const own = model.detokenize;
  const bytesOf = (token: number, showsSpecial: boolean): Buffer =>
    types[token] === NORMAL_TOKEN
      ? Buffer.from([...(spellings[token] ?? '')].map(byteOf))
      : Buffer.from(own([token], showsSpecial));
  model.detokenize = (tokens, showsSpecial = false) =>
    Buffer.concat(Array.from(tokens, (token) => bytesOf(token, showsSpecial))).toString();
  // The tokenizer is a frozen function, with its own copy.
  model.tokenizer = Object.assign(model.tokenizer.bind(model), { ...model.tokenizer, detokenize: model.detokenize });
}
