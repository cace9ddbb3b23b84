// The shell's own commands that change what later ones see, or print what they may use.
import { resolve } from 'node:path';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { assign, hidesSubscriptCode } from '../shell/assign.ts';
import { followable } from '../shell/state.ts';
import { RECORD_END } from '../shell/streams.ts';
import { after, concat, isExact, joinValues, literal, taintOf, unknown, type Value } from '../shell/value.ts';

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\\': '\\', '0': RECORD_END };

/** Text with backslash escapes. Numeric ones can spell anything, so they make it unknown. */
function unescaped(value: Value): Value {
  if (/\\(?![nt\\]|0(?!\d))/.test(value.text)) return { ...value, open: true };
  return value.text.includes('\\')
    ? { ...value, text: value.text.replace(/\\(.)/g, (_, letter) => ESCAPES[letter] ?? '') }
    : value;
}

/** Where zsh's `cd OLD NEW` leads. */
function replacedIn(folder: string | undefined, old: Value, replacement: Value): Value {
  return folder?.includes(old.text) && isExact(old) && isExact(replacement)
    ? literal(folder.replace(old.text, () => replacement.text))
    : unknown('a folder');
}

/** The entry says `home` if that is where it goes with no operand, `pushes` for pushd, and `back` for popd. */
export function changeFolder(call: Call, given: Given, [how]: string[]): void {
  const { shell, collector } = call;
  const from = shell.logical ?? shell.cwd;
  const remembered = (folder: string | undefined): Value => (folder ? literal(folder) : unknown('a folder'));
  const isZsh = shell.dialect === 'zsh';
  const [first = how === 'home' ? call.inHome('') : unknown('a folder'), second] = given.operands;
  const operand = isZsh && second ? replacedIn(shell.cwdUncertain ? undefined : from, first, second) : first;
  const turnsStack =
    how === 'back'
      ? call.args.length > 0
      : (how !== 'home' || isZsh) && call.words.some((word) => /^[+-]\d+$/.test(word));
  const target = turnsStack
    ? unknown('a folder')
    : how === 'back'
      ? remembered(shell.pushed?.folder)
      : operand.text === '-'
        ? remembered(shell.previous)
        : operand;
  const logical = isExact(target) && from !== undefined && !given.has('-P') ? resolve(from, target.text) : undefined;
  const path = followable(call.pathOf(logical === undefined ? target : literal(logical)));
  const isSearched =
    !/^\.{0,2}\/|^\.\.?$/.test(target.text) && (collector.world.env.CDPATH || shell.variables.has('CDPATH'));
  // Only zsh takes a second operand, and fish takes no option.
  const isMisused =
    (!isZsh && second !== undefined) || (collector.world.shell === 'fish' && given.reading.flags.length > 0);
  // The preview follows what would really happen: when `cd` fails, the next command runs where the shell is.
  const mayFail =
    collector.world.replay && path && !shell.elsewhere && (isSearched || isMisused || !collector.isFolder(path));
  const ways =
    mayFail && !isSearched && isExact(target) && !shell.cwdUncertain ? [path, call.pathOf(target) ?? '/'] : [];
  if (ways.length > 0 && !ways.some((way) => collector.isFolder(way)) && !collector.mayHaveChanged(ways)) return;
  shell.previous = shell.cwdUncertain ? undefined : from;
  if (how === 'pushes') shell.pushed = { folder: shell.previous, below: shell.pushed };
  if (how === 'back') shell.pushed = shell.pushed?.below;
  // With AUTO_PUSHD, zsh's `cd` pushes too.
  if (turnsStack || (how === 'home' && isZsh && collector.world.shellOptions)) shell.pushed = undefined;
  if (mayFail) shell.cwdUncertain = true;
  else shell.cwdUncertain = target.open || (shell.cwdUncertain && !target.text.startsWith('/'));
  shell.cwd = path;
  shell.logical = path && followable(logical);
  if (how === 'home' && operand.text !== '-') call.output.text = literal('');
}

export function printf(call: Call, given: Given): void {
  const [format = literal(''), ...values] = given.operands;
  call.settle(values);
  const name = given.value('VARIABLE');
  if (name) return void setVariables(call, [name], unknown(name.shown, call.output));
  const pieces = format.text.split('%s');
  if (!isExact(format) || pieces.some((piece) => piece.includes('%')) || values.length > 100) return;
  const printed: Value[] = [];
  do {
    printed.push(
      ...pieces.flatMap((piece, index) => [...(index > 0 ? values.splice(0, 1) : []), unescaped(literal(piece))]),
    );
  } while (values.length > 0 && pieces.length > 1);
  call.output.text = concat(printed);
}

function setVariables(call: Call, variables: Value[], value: Value): void {
  for (const name of variables) {
    if (!/^\w+$/.test(name.text)) call.opaque(`sets ${name.shown}, which may hold a command`);
    assign(call, name.text, [value]);
  }
}

export function declare(call: Call, given: Given): void {
  for (const operand of given.operands) {
    const [, name] = /^(\w+)=/.exec(operand.text) ?? [];
    if (name) assign(call, name, [after(operand, name.length + 1)]);
    else if (!/^\w+$/.test(operand.text)) call.opaque(`sets ${operand.shown}, which may hold a command`);
  }
}

export function wait({ collector, shell, args }: Call): void {
  let left = args.length || collector.jobs.length;
  collector.spend(collector.jobs.length / 50);
  collector.jobs = collector.jobs.filter((owner) => owner !== shell || left-- <= 0);
}

/** The entry says `assigns` for arithmetic that may set the variables which it names. */
export function test(call: Call, _: Given, [assigns]: string[]): void {
  call.settle();
  if (call.args.some(hidesSubscriptCode)) call.opaque('is given a command that bash may run');
  if (assigns) for (const word of call.words) call.shell.variables.delete(word.replace(/\W.*/s, ''));
}

export function echo(call: Call, given: Given): void {
  const text = joinValues(given.operands, ' ');
  call.output.text = call.shell.dialect === 'zsh' || given.has('-e') ? unescaped(text) : text;
  if (call.args.some((arg) => arg.glob !== undefined)) call.output.paths = call.args;
}

export function pwd({ shell, output }: Call, given: Given): void {
  if (shell.cwd && !shell.cwdUncertain)
    output.text = literal(given.has('-P') ? shell.cwd : (shell.logical ?? shell.cwd));
}

/** The entry says `line` if a lone variable gets the first line of the input. */
export function read(call: Call, given: Given, [takes]: string[]): void {
  const variables = given.values('VARIABLE');
  const line = takes === 'line' && variables.length === 1 ? call.stdin.text : undefined;
  const exact = line && isExact(line) ? literal(line.text.replace(/\n.*/s, '')) : line;
  setVariables(call, variables, exact ?? unknown('what is piped to it', call.stdin));
}

export function unset(call: Call, given: Given): void {
  setVariables(call, given.operands, literal(''));
}

export function shift(call: Call): void {
  call.shell.variables.set('@', [unknown('an argument')]);
}

export function set(call: Call, given: Given): void {
  const [name, ...values] = call.args.filter(({ text }) => !text.startsWith('-'));
  if (call.shell.dialect === 'fish' && name) {
    // A list multiplies the word that it stands in, and an option or an index may keep a part of the old value.
    const isPlain = call.args.length === 2 && values.length === 1 && /^\w+$/.test(name.text) && values.every(isExact);
    assign(call, name.text.replace(/\[.*/s, ''), isPlain ? values : [unknown(`$${name.shown}`, taintOf(values))]);
  } else if (given.operands.length > 0) call.shell.variables.set('@', given.operands);
}

export function expandsUnusually(call: Call): void {
  call.shell.unusualExpansion = true;
}

export function alias(call: Call, given: Given): void {
  for (const operand of given.operands) {
    const [, name] = /^([^=]+)=/.exec(operand.text) ?? [];
    if (!name) continue;
    call.shell.aliases.set(name, after(operand, name.length + 1).text);
    call.changes('shell', `changes what ${name} means in this shell`);
  }
}

export function evaluate(call: Call): void {
  call.settle();
  call.script(joinValues(call.args.slice(call.words[0] === '--' ? 1 : 0), ' '), { shell: call.shell });
}

export function source(call: Call): void {
  call.script(call.input ?? unknown('what is piped to it', call.stdin));
}

/** Unlike a program that another one starts, this one can change the shell's own state. */
export function runInShell(call: Call, given: Given): void {
  call.run(given.values('COMMAND'), { shell: call.shell });
}
