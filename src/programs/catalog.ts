// Finds the entry for a program's name, among Drift's own and the user's.

import { type Entry, EntryFault, type EntryLine } from './entry.ts';
import { SECRET_LINES } from './entry-texts.ts';
import { builtInLines } from './format/built-in.ts';
import { type EntryLookup, readEntry } from './format/read-entry.ts';
import { isSecretLine, readSecretLine, type SecretRule } from './format/secret-rules.ts';
import { readUserEntries, type UserEntries } from './format/user-entries.ts';
import { validate } from './format/validate.ts';

const builtIns = new Map<string, Entry | undefined>();
const likedEntries = new Map<string, EntryLine[] | undefined>();

const builtInLookup: EntryLookup = (name) => {
  if (!likedEntries.has(name))
    likedEntries.set(name, (builtInLines(name, 'shared') ?? builtInLines(name, 'program'))?.slice(1));
  return likedEntries.get(name);
};

function builtInEntry(name: string): Entry | undefined {
  if (!builtIns.has(name)) {
    const lines = builtInLines(name, 'program');
    builtIns.set(name, lines && readEntry(name, [lines.slice(1)], builtInLookup));
  }
  return builtIns.get(name);
}

/** The user's files are read once, so make a new catalog to see changes to them. */
export class Catalog {
  private readonly driftHome: string;
  private readonly read = new Map<string, Entry | EntryFault>();
  private files: UserEntries | undefined;

  constructor(driftHome: string) {
    this.driftHome = driftHome;
  }

  private get user(): UserEntries {
    this.files ??= readUserEntries(this.driftHome);
    return this.files;
  }

  /** The user's lines add to Drift's own entry, if there is one, and do not replace what it says of an option. */
  private readUserEntry(name: string, [heading, ...lines]: EntryLine[]): Entry {
    const second = lines.find(({ text }) => text.startsWith('program '));
    if (second) throw new EntryFault(second, `${name} already has an entry, at ${heading?.place}`);
    const code = lines.find(({ text }) => /[:;] +(instead +)?code\b/.test(text));
    if (code) throw new EntryFault(code, `Only Drift's own entries can use "code"`);
    const lookUpEntry: EntryLookup = (other) =>
      builtInLookup(other) ?? (this.user.shared.get(other) ?? this.user.programs.get(other))?.slice(1);
    const entry = readEntry(name, [lines, builtInLines(name, 'program')?.slice(1) ?? []], lookUpEntry);
    validate(entry, heading as EntryLine);
    return entry;
  }

  private userEntry(name: string): Entry | EntryFault | undefined {
    const lines = this.user.programs.get(name);
    if (lines && !this.read.has(name)) {
      try {
        this.read.set(name, this.readUserEntry(name, lines));
      } catch (error) {
        if (!(error instanceof EntryFault)) throw error;
        this.read.set(name, error);
      }
    }
    return this.read.get(name);
  }

  private named(name: string): Entry | undefined {
    const own = this.userEntry(name);
    return own instanceof EntryFault ? builtInEntry(name) : (own ?? builtInEntry(name));
  }

  /** `mkfs.ext4` is found as `mkfs.*`, and `python3.12` as `python`. */
  entryFor(name: string): Entry | undefined {
    const exact = this.named(name);
    if (exact || !/[\d._]/.test(name)) return exact;
    const unversioned = this.named(name.replace(/(?<![\d.])[\d.]+$/, ''));
    return unversioned?.traits.has('versioned') ? unversioned : this.named(name.replace(/([._]).*/s, '$1*'));
  }

  /** Where the program takes a secret, by Drift's lines and the user's. */
  secretRulesOf(name: string): SecretRule[] {
    const builtIn = Object.hasOwn(SECRET_LINES, name) ? SECRET_LINES[name] : undefined;
    const own = this.user.programs.get(name)?.filter(isSecretLine) ?? [];
    const isUsable = own.length > 0 && !(this.userEntry(name) instanceof EntryFault);
    return [...(builtIn ?? []).map((text) => ({ text, place: name })), ...(isUsable ? own : [])].flatMap(
      readSecretLine,
    );
  }

  /** Why the user's entry for this program is not used, if it is not. */
  faultIn(name: string): string | undefined {
    const own = this.userEntry(name);
    return own instanceof EntryFault ? own.message : own || builtInEntry(name) ? undefined : this.user.faults[0];
  }

  /** All that is wrong with the user's entries. */
  faults(): string[] {
    return [
      ...new Set([...this.user.faults, ...[...this.user.programs.keys()].flatMap((name) => this.faultIn(name) ?? [])]),
    ];
  }
}
