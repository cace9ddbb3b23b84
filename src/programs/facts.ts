// What the rest of Drift asks about a program.
import { driftPath } from '../config/home.ts';
import { readingsOf } from './arguments.ts';
import { Catalog } from './catalog.ts';
import type { ActionVerb, Entry, Trait } from './entry.ts';
import type { SecretRule } from './format/secret-rules.ts';
import type { Reading } from './reading.ts';

export interface Invocation {
  program: string;
  args: readonly string[];
  /** The other machine or container where it runs. */
  elsewhere?: string | undefined;
}

/** The name under which the shell's own doings are recorded. */
export const SHELL = 'the shell';

let catalog: Catalog | undefined;

export function entryFor(program: string): Entry | undefined {
  catalog ??= new Catalog(driftPath());
  return catalog.entryFor(program);
}

export function secretRulesOf(program: string): SecretRule[] {
  catalog ??= new Catalog(driftPath());
  return catalog.secretRulesOf(program);
}

export function hasTrait(program: string, trait: Trait): boolean {
  return entryFor(program)?.traits.has(trait) ?? false;
}

export const isKnownProgram = (program: string): boolean => entryFor(program) !== undefined;
export const isBuiltin = (program: string): boolean => hasTrait(program, 'builtin');

/** The package that usually brings the program. */
export function packageOf(program: string): string {
  return entryFor(program)?.package ?? program;
}

export function readingOf({ program, args }: Invocation): Reading | undefined {
  const entry = entryFor(program);
  return entry && readingsOf(entry, args)[0];
}

/** Whether the entry gives this very command that action, in either flavour. */
export function does({ program, args }: Invocation, verb: ActionVerb): boolean {
  const entry = entryFor(program);
  return entry !== undefined && readingsOf(entry, args).some((reading) => reading?.does(verb));
}

/** The values that the entry gives to that action in this command. */
export function valuesFor(invocation: Invocation, verb: ActionVerb): string[] {
  const reading = readingOf(invocation);
  return reading?.actions.flatMap((action) => (action.verb === verb ? reading.texts(action.words[0] ?? '') : [])) ?? [];
}

/** What follows that action in the entry, if this command has it. */
export function wordsFor(invocation: Invocation, verb: ActionVerb): string[] {
  return readingOf(invocation)?.actions.find((action) => action.verb === verb)?.words ?? [];
}

const LAUNCHING: ActionVerb[] = [
  'launches',
  'runs',
  'runs-shell',
  'runs-each',
  'runs-file',
  'runs-input',
  'runs-code',
  'runs-sql',
];

/** Whether it is an interpreter, a launcher or an editor, whose name says nothing about what will happen. */
export function runsWhatItIsGiven(invocation: Invocation): boolean {
  return (
    hasTrait(invocation.program, 'interpreter') ||
    terminalNeedOf(invocation, false) === 'screen' ||
    LAUNCHING.some((verb) => does(invocation, verb)) ||
    (does(invocation, 'may-run') && !does(invocation, 'runs-tasks'))
  );
}

/** `screen`: the program draws, so its output cannot be taken. `keyboard`: it only asks something. */
export function terminalNeedOf(invocation: Invocation, isFed: boolean): 'screen' | 'keyboard' | undefined {
  const reading = readingOf(invocation);
  if (!reading || (isFed && reading.does('takes-input'))) return undefined;
  return reading.does('needs-screen') ? 'screen' : reading.does('needs-keyboard') ? 'keyboard' : undefined;
}

/** Whether a sandbox, which has no terminal, other processes or devices, would give a misleading result. */
export function needsTheMachine(invocation: Invocation): boolean {
  return hasTrait(invocation.program, 'machine') || terminalNeedOf(invocation, true) !== undefined;
}

/** Whether the command is one everyday program with simple words after it. */
export function isPlain(command: string): boolean {
  return /^\w+( [\w./-]+)*$/.test(command) && hasTrait(command.split(' ', 1).join(''), 'plain');
}

/** The first words of the program's subcommands. */
export function subcommandsOf(program: string): string[] {
  const { subcommands = [], groups = [] } = entryFor(program) ?? {};
  const firsts = subcommands.flatMap(({ phrases }) => phrases.flatMap(([first = []]) => first));
  return [...new Set([...firsts, ...groups])].filter((word) => !word.includes('*'));
}

/** Whether its entry tells all that the program changes, so that a rehearsal could add nothing. */
export function isPredictable(program: string): boolean {
  return program === SHELL || hasTrait(program, 'predictable');
}
