// What a given value means, from the `means` lines of its entry and the kinds of values in entries/values.txt.

import type { EntryLine } from './entry.ts';
import { builtInLines } from './format/built-in.ts';
import { type Meaning, readMeaning } from './format/read-form.ts';
import type { GivenOption, Reading } from './reading.ts';

/** A kind may be made of itself, as a list is, so a longer value would take long to read. */
const LONGEST_VALUE = 60;
const DEEPEST = 30;
const BLANK = /\{(?:([a-z-]+) )?(\d)(\+1)?\}/g;

let kinds: Meaning[] | undefined;

/** The words of the first line that fits the value in all its parts. */
function worded(meanings: readonly Meaning[], value: string, depth: number = 0): string | undefined {
  for (const { pattern, words } of value.length > LONGEST_VALUE || depth > DEEPEST ? [] : meanings) {
    const parts = pattern.exec(value);
    let fits = parts !== null;
    const text = words.replace(BLANK, (_, kind: string | undefined, group: string, plusOne: string | undefined) => {
      const part = plusOne ? String(Number(parts?.[Number(group)]) + 1) : (parts?.[Number(group)] ?? '');
      if (!fits || !kind) return part;
      kinds ??= (builtInLines('values', 'shared') as EntryLine[]).slice(1).map(readMeaning);
      const inner = worded(about([kind], kinds), part, depth + 1);
      fits = inner !== undefined;
      return inner ?? '';
    });
    if (fits) return text;
  }
  return undefined;
}

const about = (names: readonly string[], meanings: readonly Meaning[]): Meaning[] =>
  meanings.filter(({ subjects }) => subjects.some((subject) => names.includes(subject)));

const meaningsIn = ({ forms }: Reading): Meaning[] => forms.flatMap(({ meanings }) => meanings.map(readMeaning));

/** Of the word at this position, by the name that it has there. */
export function operandMeaning(reading: Reading, index: number): string | undefined {
  const isIt = (name: string): boolean =>
    /^[A-Z]/.test(name) && reading.spans(name).some((span) => span.index === index);
  const meanings = meaningsIn(reading).filter(({ subjects }) => subjects.some(isIt));
  return worded(meanings, reading.words[index] as string);
}

export function flagMeaning(reading: Reading, { option, values, spelling, index }: GivenOption): string | undefined {
  // In a family of options such as -9, the word itself is the value.
  if (option?.pattern && values.length === 0)
    return worded(about(option.spellings, meaningsIn(reading)), spelling) ?? operandMeaning(reading, index);
  const value = values.map((span) => reading.textOf(span)).join(' ');
  return option && worded(about([...option.spellings, ...option.values], meaningsIn(reading)), value);
}
