// The `secret` lines of an entry, which say where a command carries a secret. They make no option known.
import { names } from '../../core/words.ts';
import { EntryFault, type EntryLine, type Option } from '../entry.ts';

export interface SecretRule {
  /** What the operands must hold, in order: a word with its alternatives, KEY, SECRET, or another name for any word. */
  operands: string[];
  option: Option | undefined;
  /** Only what follows this character is secret, as in USER:SECRET. */
  after: string | undefined;
  /** The secret comes on standard input. */
  isInput: boolean;
}

export const isSecretLine = ({ text }: EntryLine): boolean => text.startsWith('secret ');

function readOption(word: string): Option {
  const [, spellings = '', bracket, value] = /^([^=[]+)(\[)?(=)?/.exec(word) ?? [];
  return {
    spellings: spellings.split(','),
    values: ['SECRET'],
    takes: bracket ? 'attached' : value ? 'next' : 'nothing',
  };
}

/** One rule for each option on the line, or one for its operands. */
export function readSecretLine(line: EntryLine): SecretRule[] {
  const words = names(line.text).slice(1);
  const isInput = words.includes('<SECRET');
  const options = words.filter((word) => word.startsWith('-'));
  const operands = words.filter((word) => !/^[-<]/.test(word));
  const carriers = options.length > 0 ? options : [words.at(-1) ?? ''];
  if (!isInput && !carriers.every((word) => /SECRET(\]|\.\.\.)?$/.test(word)))
    throw new EntryFault(line, 'Say where the secret stands, as in "secret login -p=SECRET" or "secret auth SECRET"');
  return carriers.map((word) => ({
    operands,
    option: word.startsWith('-') ? readOption(word) : undefined,
    after: /[A-Z]([^A-Z[])SECRET(\]|\.\.\.)?$/.exec(word.replace(/^-[^=]*=/, ''))?.[1],
    isInput,
  }));
}
