// A word that is known only at run time gets the worst reading that the program's entry has for it.
import { clipped } from '../../core/words.ts';
import { readArguments } from '../../programs/arguments.ts';
import type { Action } from '../../programs/entry.ts';
import type { Reading } from '../../programs/reading.ts';
import { isKnown, literal, type Value } from '../shell/value.ts';
import { perform } from './actions.ts';
import { Given } from './arguments.ts';
import type { Call } from './call.ts';

/** A process is nearly always named by a number that was looked up, and stopping one loses no data. */
const destroys = ({ verb, words: [realm] }: Action): boolean => verb === 'destroys' && realm !== 'processes';
const doesHarm = (action: Action): boolean => destroys(action) || /^(deletes|guarded|hazard)$/.test(action.verb);

const isUnknown = (arg: Value | undefined): boolean => Boolean(arg?.open && !isKnown(arg) && !arg.isRevision);

function supposing({ collector }: Call, { shown }: Value, work: () => void): void {
  collector.supposing(collector.supposition ?? { condition: { kind: 'worst-value', name: clipped(shown, 60) } }, work);
}

/** As an operand, it may be one that the entry warns of, such as git's `+main`. */
export function supposeWorstOperand(call: Call, reading: Reading): void {
  const open = reading.operands.filter((index) => isUnknown(call.args[index]));
  const actions = reading.actionsIfAny(open).filter(destroys);
  if (actions.length > 0)
    supposing(call, call.args[open[0] ?? 0] as Value, () => perform(call, new Given(reading, call.args), actions));
}

/**
 * The place of the first word that could be an option. Unquoted, it can be that and an operand too.
 * In quotes it is one word, and as an option it would leave the program short of an operand, unless one is to spare.
 */
export function possibleOption(call: Call, { operands, slots, separator, form }: Reading): number | undefined {
  if (form.styles.has('no-options')) return undefined;
  const places = form.styles.has('options-first') ? operands.slice(0, 1) : operands;
  return places.find((index) => {
    const arg = call.args[index] as Value;
    if (!isUnknown(arg) || call.settled.has(arg) || index > (separator ?? index)) return false;
    return arg.splits || operands.length > slots.length;
  });
}

/** Reads the call once more for each option that the entry knows to do harm, with that option at `index`. */
export function supposeWorstOption(call: Call, reading: Reading, index: number): void {
  const { entry, flavour, form } = reading;
  const word = call.args[index] as Value;
  // A variable that stands for a needed operand, as in `find $dir -name x`, is no cause for alarm.
  const isNeeded = word.ifEmpty !== undefined && reading.operands.length <= reading.slots.length;
  if (call.collector.supposition || isNeeded) return;
  const options = new Set(
    form.rules
      .filter(({ actions }) => actions.some(doesHarm))
      .flatMap(({ terms }) => terms.flatMap(({ subjects, negated }) => (negated ? [] : subjects.slice(0, 1))))
      .filter((spelling) => form.options.has(spelling) && !reading.has(spelling)),
  );
  for (const spelling of options) {
    const takesWord = form.options.get(spelling)?.takes === 'next';
    if (takesWord && !word.splits) continue;
    const args = call.args.toSpliced(index, word.splits ? 0 : 1, literal(spelling));
    const aside = call.aside(args);
    supposing(call, word, () => perform(aside, new Given(readArguments(entry, aside.words, flavour), args)));
  }
}
