// From the text of an entry to an Entry. A subcommand's lines are read only when a command names it.
import { names } from '../../core/words.ts';
import { type Entry, EntryFault, type EntryLine, FIX_CAUSES, type Flavour, type Form, TRAITS } from '../entry.ts';
import { flavourOf, halves, oneOf, readForm } from './read-form.ts';
import { readSecretLine } from './secret-rules.ts';

const MOST_NESTED_LIKES = 8;

/** The lines of the entry or shared block with that name, without its heading. */
export type EntryLookup = (name: string) => readonly EntryLine[] | undefined;

/** The lines that say something. A backslash at the end of one joins the next to it. */
export function linesOf(text: string, placeOf: (index: number) => string): EntryLine[] {
  const lines: EntryLine[] = [];
  let continued: EntryLine | undefined;
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const trimmed = raw.trim().replaceAll('\t', ' ');
    if (trimmed === '' || trimmed.startsWith('#')) continue;
    const line = continued ?? { text: '', place: placeOf(index) };
    if (!continued) lines.push(line);
    continued = trimmed.endsWith('\\') ? line : undefined;
    line.text += continued ? trimmed.slice(0, -1) : trimmed;
  }
  return lines;
}

function lazyForm(lines: readonly EntryLine[]): (flavour: Flavour) => Form {
  const forms: Partial<Record<Flavour, Form>> = {};
  return (flavour) => (forms[flavour] ??= readForm(lines, flavour));
}

function addSubcommand(entry: Entry, rest: string, line: EntryLine): EntryLine[] {
  const [spelled, actions] = halves(rest);
  const phrases = spelled.split(',').map((phrase) => names(phrase).map((word) => word.split('|')));
  if (phrases.flat(2).some((word) => word === '' || word.startsWith('-')))
    throw new EntryFault(line, 'Name the subcommand, as in "command list|ls, volume list"');
  const lines = actions === undefined ? [] : [{ ...line, text: `does: ${actions}` }];
  entry.subcommands.push({ phrases, form: lazyForm(lines) });
  return lines;
}

/** Each of `parts` starts at the program's own level. Where two lines disagree, the later one holds. */
export function readEntry(name: string, parts: readonly (readonly EntryLine[])[], lookUpEntry: EntryLookup): Entry {
  const own: EntryLine[] = [];
  const entry: Entry = {
    name,
    traits: new Set(),
    groups: new Set(),
    subcommands: [],
    examples: [],
    fixes: [],
    hasFlavours: false,
    form: lazyForm(own),
  };
  const take = (lines: readonly EntryLine[], start: EntryLine[], depth: number): void => {
    let scope = start;
    for (const line of lines) {
      // Most lines are options, and need no closer look yet.
      if (line.text[0] === '-') {
        scope.push(line);
        continue;
      }
      const [keyword = ''] = line.text.split(' ', 1);
      const rest = line.text.slice(keyword.length).trim();
      if (keyword === 'command') scope = addSubcommand(entry, rest, line);
      else if (keyword === 'secret') readSecretLine(line);
      else if (keyword === 'example') {
        if (depth === 0) entry.examples.push(rest);
      } else if (keyword === 'package') entry.package = rest;
      else if (keyword === 'groups') for (const word of names(rest)) entry.groups.add(word);
      else if (keyword === 'traits')
        for (const word of names(rest)) entry.traits.add(oneOf(word, TRAITS, 'a trait', line));
      else if (keyword === 'mend') {
        const [option, cause = ''] = halves(rest);
        entry.fixes.push({ option, cause: oneOf(cause, FIX_CAUSES, 'a cause', line) });
      } else if (keyword === 'like') {
        const other = lookUpEntry(rest);
        if (!other) throw new EntryFault(line, `There is no entry for "${rest}"`);
        if (depth === MOST_NESTED_LIKES) throw new EntryFault(line, 'The entries are like each other in a circle');
        take(other, scope, depth + 1);
      } else {
        scope.push(line);
        entry.hasFlavours ||= flavourOf(line) !== undefined;
      }
    }
  };
  for (const part of parts) take(part, own, 0);
  return entry;
}
