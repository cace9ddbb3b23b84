// Searches that act on what they find.
import { basename, dirname } from 'node:path';
import { append } from '../../core/lists.ts';
import { ancestors, shortPath } from '../../core/paths.ts';
import { names } from '../../core/words.ts';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { warnOfPathMistakes } from '../calls/path-mistakes.ts';
import { commandLine, quote } from '../shell/quote.ts';
import { fork } from '../shell/state.ts';
import { itemsOf, RECORD_END } from '../shell/streams.ts';
import { concat, foundBelow, isExact, literal, someName, substitute, unknown, type Value } from '../shell/value.ts';

/** Parts of an expression that leave nearly everything selected. */
const NO_REAL_FILTER = new Set(
  names(`-type -mindepth -depth -d -xdev -mount -x -s -X -print -print0 -printf -ls -follow -noleaf -a -and -true ( ) -H -L -P -E -f
    -daystart -regextype -warn -nowarn -ignore_readdir_race -noignore_readdir_race -D`),
);
const PRINTS = /^-(print0?|ls|printf)$/;
const BEFORE_ROOTS = /^-([HLPEXdsx]+|O\d|[Df])$/;
const MOST_TESTS_REPEATED = 200;

const viaLinks = (given: Given): boolean => given.has('-L', '-follow', '-files0-from');

interface FindAction {
  name: string;
  command: Value[];
  /** For -exec: `+` passes all the matches to one run. */
  batched: boolean;
  /** The tests that stand before it. */
  tests: Value[];
  filtered: boolean;
}

function readExpression(call: Call, given: Given): { actions: FindAction[]; filtered: boolean } {
  const actions: FindAction[] = [];
  const tests: Value[] = [];
  const firstRoot = given.reading.operands[0] ?? 0;
  let filtered = false;
  for (const { spelling: name, index, values, option, ending } of given.reading.flags) {
    const taken = values.map((span) => given.at(span));
    const runs = option?.takes === 'command';
    if (runs || name === '-delete') {
      actions.push({
        name,
        command: taken,
        batched: ending === '+',
        tests: tests.slice(0, MOST_TESTS_REPEATED),
        filtered,
      });
      filtered ||= runs;
    } else if (!option?.values.includes('OUTPUT') && !(index <= firstRoot && BEFORE_ROOTS.test(name))) {
      if (!PRINTS.test(name)) tests.push(call.args[index] as Value, ...taken);
      const value = taken[0]?.text ?? '';
      const keepsAll = NO_REAL_FILTER.has(name) && !(name === '-type' && /[lpsbc]/.test(value));
      if (!keepsAll && !(/(name|path)$/.test(name) && value === '*')) filtered = true;
    }
  }
  return { actions, filtered };
}

/** What an action is applied to: for the preview the real matches, and otherwise "somewhere below the roots". */
function matchesFor(call: Call, given: Given, roots: Value[], action: FindAction, alone: boolean): readonly Value[] {
  const paths = roots.map((root) => foundBelow(root, action.filtered, viaLinks(given)));
  if (!alone || given.has('-quit') || given.reading.flags.some(({ known }) => !known)) return paths;
  const words = [...call.args.filter(({ text }) => /^-[HLPEx]+$/.test(text)), ...roots, ...action.tests];
  const { cwd, elsewhere } = call.shell;
  // Deleting empty folders empties their parents, so a listing made beforehand would fall short.
  const fallsShort = given.has('-empty') && !given.reading.texts('TYPE').includes('f');
  if (!words.every(isExact) || action.tests.length >= MOST_TESTS_REPEATED || !cwd || elsewhere || fallsShort)
    return paths;
  const command = `cd ${quote(cwd)} && ${commandLine([call.program, ...words.map(({ text }) => text), '-print0'])}`;
  const rerun = { command, sources: viaLinks(given) ? ['/'] : roots.map((root) => call.pathOf(root) ?? '/') };
  return itemsOf({ paths, rerun }, new RegExp(RECORD_END), call.collector);
}

/** Runs `template` for the items, with `{}` standing for each. */
function runOn(call: Call, template: Value[], items: readonly Value[], batched: boolean): void {
  call.settle(template);
  if (batched && items.length > 0)
    call.run(
      template.flatMap((arg) => (arg.text === '{}' ? items : [arg])),
      { stdin: {} },
    );
  else
    for (const item of items)
      call.run(
        template.map((arg) => substitute(arg, '{}', item)),
        { stdin: {} },
      );
  call.output = { download: call.output.download, secret: call.output.secret };
}

/** What the paths with `..` in a command can reach outside `root`, from any folder in it or from the one above it. */
function reachedAbove(root: string, template: Value[]): string[] {
  return template
    .flatMap(({ text }) => [...text.matchAll(/(?<![\w.-])\.\.(?:\/+\.\.)*(?![\w.-])(?:\/+([\w.-]+)(?=$|[/\s;&|)]))?/g)])
    .flatMap(([path, name]) =>
      ancestors(root)
        .slice(0, path.split('..').length - (name ? 0 : 1))
        .map((folder) => (name ? `${folder}/${name}` : folder)),
    );
}

/** -execdir runs the command in each match's own folder, with `./NAME` for `{}`. */
function runInFolders(outer: Call, given: Given, roots: Value[], action: FindAction, matches: readonly Value[]): void {
  const { collector, shell } = outer;
  collector.expose({ kind: 'unnamed-files', program: outer.program });
  const runIn = (call: Call, template: Value[], items: readonly Value[]): void => {
    runOn(call, template, items, action.batched);
    outer.carry(call.output);
  };
  if (matches.every(isExact)) {
    const byFolder = new Map<string, Value[]>();
    for (const { text } of matches) append(byFolder, dirname(text), { text: `./${basename(text)}`, shown: text });
    for (const [folder, items] of byFolder) runIn(outer.within(literal(folder)), action.command, items);
    outer.settle(action.command);
    return;
  }
  // The folders are not known, so of the relative paths only those that start with a match can be placed.
  const placed = (match: Value): Value =>
    shell.cwd === undefined || match.text.startsWith('/')
      ? match
      : { ...match, ...concat([literal(`${shell.cwd}/`), match]), shown: match.shown, deep: match.deep };
  const name = concat([literal('./'), someName('{}')]);
  const template = action.command.map((arg) => (arg.text.startsWith('{}') ? arg : substitute(arg, '{}', name)));
  const { changeCount } = collector;
  outer.settle(action.command);
  runIn(outer.in(fork(shell, { cwd: undefined, logical: undefined })), template, matches.map(placed));
  if (collector.changeCount === changeCount) return;
  for (const root of roots) {
    outer.writesInside({ ...root, viaLinks: viaLinks(given) });
    const path = outer.pathOf(root);
    collector.supposing(collector.supposition ?? { condition: { kind: 'place-of-match' } }, () => {
      for (const above of new Set(path && reachedAbove(path, action.command)))
        outer.writesInside({ ...literal(above), shown: shortPath(above, collector.world) });
    });
  }
}

function lists(call: Call, given: Given, roots: Value[]): void {
  call.files('list', roots, { tree: true });
  if (viaLinks(given)) call.files('list', undefined);
}

export function find(call: Call, given: Given): void {
  const named = given.values('ROOT');
  const roots = named.length > 0 ? named : [literal('.')];
  const { actions, filtered } = readExpression(call, given);
  const changesBefore = call.collector.changeCount;
  const typesOnly = (type: string): boolean => given.reading.texts('TYPE').includes(type) && !given.has('-o', '!');
  for (const action of actions) {
    call.collector.spend(roots.length);
    const matches = matchesFor(call, given, roots, action, actions.length === 1);
    if (action.name === '-delete') {
      call.files('delete', matches, { lossless: action.tests.some(({ text }) => text === '-empty') && typesOnly('d') });
      if (!action.filtered && filtered) call.hazard('delete-before-filter', 'files');
    } else if (action.name.endsWith('dir')) runInFolders(call, given, roots, action, matches);
    else runOn(call, action.command, matches, action.batched);
  }
  lists(call, given, roots);
  if (call.collector.changeCount > changesBefore) warnOfPathMistakes(call, roots);
  if (actions.length === 0 && !given.has('-printf', '-ls'))
    call.output.paths = roots.map((root) => foundBelow(root, filtered, viaLinks(given)));
}

export function fd(call: Call, given: Given): void {
  const named = given.values('ROOT');
  const roots = named.length > 0 ? named : [literal('.')];
  const filtered =
    given.has('-e', '-S', '--changed-within', '--changed-before') || !/^\.?$/.test(given.value('PATTERN')?.text ?? '');
  const paths = roots.map((root) => foundBelow(root, filtered, viaLinks(given)));
  lists(call, given, roots);
  const commands = given.reading.flags.filter(({ option }) => option?.takes === 'command');
  if (commands.length === 0) call.output.paths = paths;
  for (const { values, spelling } of commands) {
    const template = values
      .map((span) => given.at(span))
      .map((arg) => (/\{[./]+\}/.test(arg.text) ? unknown(arg.shown) : arg));
    const hasPlace = template.some(({ text, open }) => open || text.includes('{}'));
    runOn(call, hasPlace ? template : [...template, literal('{}')], paths, /X|batch/.test(spelling));
  }
}
