// Reads all of an entry, and checks that it speaks only of what it declares.
import { ACTION_VERBS, type Entry, EntryFault, type EntryLine, type Form, GIVEN_NAMES, type Rule } from '../entry.ts';
import { isName, readMeaning } from './read-form.ts';

function namesUsedBy({ actions }: Rule): string[] {
  return actions.flatMap(({ verb, words }) => [
    ...(ACTION_VERBS[verb] === 'path' || ACTION_VERBS[verb] === 'name' ? words.filter(isName) : []),
    ...(words.join(' ').match(/(?<=\{)[A-Z_]+(?=\})/g) ?? []),
  ]);
}

function declaredBy({ options, usages }: Form): string[] {
  const slots = usages.flatMap((usage) => usage.slots.map((slot) => slot.replace('...', '')));
  return [...options.keys(), ...[...options.values()].flatMap(({ values }) => values), ...slots];
}

/** Throws an EntryFault. One that no single line is to blame for is laid at `heading`. */
export function validate(entry: Entry, heading: EntryLine): void {
  for (const flavour of ['GNU', 'BSD'] as const) {
    const forms = [entry, ...entry.subcommands].map((part) => part.form(flavour));
    const declared = new Set([...GIVEN_NAMES, ...(forms.length > 1 ? ['WORD'] : []), ...forms.flatMap(declaredBy)]);
    const rules = forms.flatMap((form) => form.rules);
    const terms = [...rules, ...forms.flatMap((form) => form.usages)].flatMap((part) => part.terms);
    const meanings = forms.flatMap((form) => form.meanings.map(readMeaning));
    const undeclared = [
      ...[...terms, ...meanings].flatMap(({ subjects }) => subjects),
      ...rules.flatMap(namesUsedBy),
    ].find((word) => !declared.has(word));
    if (undeclared !== undefined)
      throw new EntryFault(
        heading,
        `The entry for ${entry.name} uses "${undeclared}", which none of its usage or option lines declares`,
      );
    // Silence must not pass for "it only reads".
    if (forms.length === 1 && !entry.traits.has('harmless') && rules.every(({ kind }) => kind === 'option'))
      throw new EntryFault(
        heading,
        `The entry for ${entry.name} does not say what it does. Add a line such as "does: reads FILE" or "does: nothing"`,
      );
  }
}
