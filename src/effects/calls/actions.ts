// Turns the actions of a program's entry into effects.
import { clipped } from '../../core/words.ts';
import type { Action, ActionVerb, Realm } from '../../programs/entry.ts';
import { isName } from '../../programs/format/read-form.ts';
import type { FileAction } from '../effects.ts';
import { exists } from '../files/locate.ts';
import * as handlers from '../handlers/all.ts';
import { erases } from '../handlers/disks.ts';
import { usesGitSettings } from '../handlers/git/programs.ts';
import { runsInlineCode } from '../handlers/inline-code.ts';
import { passLines } from '../handlers/output.ts';
import { runsSql } from '../handlers/sql.ts';
import { assign } from '../shell/assign.ts';
import type { ShellState } from '../shell/state.ts';
import { after, concat, joinValues, literal, someName, unknown, type Value } from '../shell/value.ts';
import type { Given } from './arguments.ts';
import type { Call } from './call.ts';
import { judgeByVerb, mayLaunch } from './guess.ts';
import { warnOfGlobDestination, warnOfPathMistakes } from './path-mistakes.ts';
import { loadsFromFolder } from './project-code.ts';

type Performer = (call: Call, given: Given, words: string[]) => void;

const HANDLERS: Record<string, Performer> = handlers;

const CHANGED: Record<Realm, string> = {
  files: 'files',
  shell: 'the state of the shell',
  network: 'something on another machine',
  processes: 'running processes',
  packages: 'installed packages',
  database: 'a database',
  containers: 'containers or images',
  cloud: 'remote resources',
  system: "the system's state",
  drift: 'its own settings or records',
};

/** A name, or a path that may hold `~/`, `*` and `{NAME}`. There is one path for each value of its first name. */
function pathsFor(target: string, call: Call, given: Given): Value[] {
  if (isName(target)) return given.paths(target);
  const pieces = target.split(/(\*|\{[A-Z_]+\})/);
  const first = pieces.find((piece) => piece.startsWith('{'));
  const pieceValue = (piece: string): Value => {
    if (piece.startsWith('{')) return given.value(piece.slice(1, -1)) ?? literal('');
    return piece === '*' ? someName('…') : piece.startsWith('~/') ? call.inHome(piece.slice(2)) : literal(piece);
  };
  const fixed = pieces.map(pieceValue);
  if (!first) return [concat(fixed)];
  return given.paths(first.slice(1, -1)).map((value) => concat(fixed.with(pieces.indexOf(first), value)));
}

function targets(call: Call, given: Given, [target = '', or, otherwise = '']: string[]): Value[] {
  const paths = pathsFor(target, call, given);
  return paths.length === 0 && or === 'or' ? pathsFor(otherwise, call, given) : paths;
}

function onFiles(action: FileAction, dashIsStream: boolean = false): Performer {
  return (call, given, words) => {
    const paths = targets(call, given, words).filter(({ text }) => !dashIsStream || text !== '-');
    const [tree, partial, lossless] = ['recursively', 'partly', 'losslessly'].map(
      (word) => words.includes(word) || undefined,
    );
    if (action === 'delete' && !lossless) warnOfPathMistakes(call, paths);
    if (action === 'write' && isName(words[0] ?? '') && given.reading.slots.indexOf(words[0] ?? '') > 0)
      for (const path of paths) warnOfGlobDestination(call, path, false);
    const dereferences = words.includes('through-links') || undefined;
    call.files(action, paths, { tree, partial, lossless, dereferences, throughLinks: dereferences });
  };
}

function filled(words: string[], given: Given): string {
  const shown = (_: string, name: string): string =>
    clipped(
      given
        .values(name)
        .slice(0, 3)
        .map((value) => value.shown)
        .join(' '),
      80,
    );
  return words.join(' ').replace(/\{([A-Z_]+)\}/g, shown);
}

/** What follows the program's name in a reason: its subcommand, and the entry's words. */
function sentence(words: string[], given: Given, otherwise: string): string {
  return [clipped(given.reading.subcommand.join(' '), 60), filled(words, given) || otherwise].filter(Boolean).join(' ');
}

/** The shell that `on HOST` stands for. */
function placeFor(call: Call, given: Given, [, on, host = '']: string[], cwd?: string): ShellState | undefined {
  return on !== 'on' ? undefined : call.remote(given.value(host)?.shown ?? 'another machine', cwd);
}

/** Runs a command after any `NAME=value` words. */
function runs(call: Call, given: Given, words: string[]): void {
  const command = given.values(words[0] ?? '');
  const inner = call.in(placeFor(call, given, words) ?? call.child());
  const start = command.findIndex(({ text }) => !/^\w+=/.test(text));
  for (const word of start < 0 ? command : command.slice(0, start)) {
    const [name = ''] = word.text.split('=', 1);
    assign(inner, name, [after(word, name.length + 1)]);
  }
  if (start >= 0) call.run(command.slice(start), { shell: inner.shell });
}

function runsShell(call: Call, given: Given, words: string[]): void {
  const code = (words[1] === 'on' ? words.slice(0, 1) : words).flatMap((name) => given.values(name));
  if (code.length > 0)
    call.script(joinValues(code, ' '), { shell: placeFor(call, given, words, call.collector.world.home) });
}

function runsTasks(call: Call, given: Given, words: string[]): void {
  for (const file of targets(call, given, words)) {
    const path = call.pathOf(file);
    if (path && !call.shell.elsewhere && exists(path)) call.collector.effects.scripts.push(path);
  }
}

/** The actions that are missing here are facts for other parts of Drift, such as that a terminal is needed. */
const PERFORMERS: Partial<Record<ActionVerb, Performer>> = {
  lists: onFiles('list'),
  reads: onFiles('read', true),
  filters: (call, given, [name = '']) => passLines(call, given.paths(name)),
  creates: onFiles('create'),
  writes: onFiles('write'),
  outputs: onFiles('write', true),
  edits: onFiles('edit'),
  alters: onFiles('alter'),
  moves: onFiles('move'),
  deletes: onFiles('delete'),
  'writes-in': (call, given, words) => {
    for (const folder of targets(call, given, words)) call.writesInside(folder);
  },
  changes: (call, given, [realm, ...words]) =>
    call.changes(realm as Realm, sentence(words, given, `changes ${CHANGED[realm as Realm]}`)),
  destroys: (call, given, [realm, ...words]) => {
    const hasDryRun = given.reading.forms.some(({ options }) => options.has('--dry-run'));
    const usual = `removes data or resources for good${hasDryRun ? '. Safer: try --dry-run first' : ''}`;
    call.destroys(realm as Realm, sentence(words, given, usual));
  },
  hazard: (call, given, [rule = '', realm, ...words]) =>
    call.note('destroys', realm as Realm, call.saying(filled(words, given)), rule),
  erases: (call, given, [name = '']) => erases(call, given.values(name)),
  unknown: (call, given, words) => call.opaque(sentence(words, given, 'runs code that Drift cannot see into')),
  network: (call) => call.usesNetwork(),
  fetches: (call) => call.fetches(),
  sends: (call, given, [name = '']) => call.sends([], given.values(name)),
  uploads: (call, given, [name = '']) => call.sends(given.values(name)),
  runs,
  'runs-shell': runsShell,
  'runs-each': (call, given, [name = '']) => {
    for (const code of given.values(name)) call.script(code);
  },
  'runs-file': (call, given, [name = '']) => {
    for (const script of given.values(name)) call.runsFile(script);
  },
  'runs-input': (call) => call.script(call.input ?? unknown('what is piped to it', call.stdin), { stdin: {} }),
  'runs-tasks': runsTasks,
  'runs-code': (call, given, [name = '']) => runsInlineCode(call, given.values(name)),
  'runs-sql': (call, given, [name = '']) => runsSql(call, given.values(name)),
  'may-run': (call, given, [name = '']) => mayLaunch(call, given.values(name)),
  'judged-by': (call, given, [name = '']) => judgeByVerb(call, given.values(name)),
  asks: (call) => call.asksIf(true),
  conditional: (call) => {
    call.collector.effects.conditional = true;
  },
  // No `wait` of this shell's reaches it.
  background: (call) => void call.collector.jobs.push(call.child()),
  'prints-secrets': (call) => call.carry({ secret: true }),
  'prints-word': (call) => {
    call.output.text = someName(`$(${call.program})`);
  },
  'prints-nothing': (call) => {
    call.output.text = literal('');
  },
  'shows-environment': (call) => call.collector.expose({ kind: 'environment' }),
  'reaches-further': ({ collector, program }) => collector.expose({ kind: 'unnamed-files', program }),
  code: (call, given, [name = '', ...words]) => (HANDLERS[name] as Performer)(call, given, words),
};

const foldersOf = ({ verb, words: [name = ''] }: Action, given: Given): Value[] =>
  verb === 'works-in' ? given.values(name) : [];

export function perform(outer: Call, given: Given, actions: readonly Action[] = given.reading.actions): void {
  const { opaque } = outer.collector.effects;
  const opaqueBefore = opaque.length;
  const call = actions
    .flatMap((action) => foldersOf(action, given))
    .reduce((moved: Call, folder) => moved.within(folder), outer);
  for (const { verb, words } of actions) PERFORMERS[verb]?.(call, given, words);
  // These come last, because no preview is worked out after something unknown.
  for (const { verb, words } of actions) {
    if (verb === 'uses-git-settings') usesGitSettings(call, given);
    // Where it runs the project's code anyway, one more way to do so is no news.
    else if ((verb === 'loads' || verb === 'loads-here') && opaque.length === opaqueBefore)
      loadsFromFolder(call, words, verb === 'loads');
  }
  outer.output = call.output;
}
