// Searches, and the commands that they run on what they find.
import { names } from '../../core/words.ts';
import type { Call, Family } from '../call.ts';
import { commandLine, quote } from '../quote.ts';
import { itemsOf, RECORD_END } from '../streams.ts';
import { foundBelow, isExact, literal, substitute, unknown, type Value } from '../value.ts';
import { warnOfSlips } from './files.ts';
import { passLines } from './readers.ts';

const TAKES_VALUE =
  /^-(i?(l?name|path|wholename|regex)|[acmB](min|time|newer)|newer\w*|x?type|size|perm|user|group|[ug]id|links|inum|samefile|fstype|flags|used|context|m(ax|in)depth|regextype|printf|files0-from|D)$/;
/** Parts of an expression that leave nearly everything selected. */
const NO_REAL_FILTER = new Set(
  names('-type -mindepth -depth -d -xdev -mount -x -print -print0 -ls -follow -noleaf -a -and -true ( ) -H -L -P -E'),
);
const PRINTS = /^-(print0?|ls|printf)$/;

interface Action {
  name: string;
  args: Value[];
  /** For -exec: `+` passes all the matches to one run. */
  batched: boolean;
  /** The tests that stand before it. */
  tests: Value[];
  filtered: boolean;
}

function readExpression(args: readonly Value[]): {
  roots: Value[];
  actions: Action[];
  filtered: boolean;
  values: Value[];
} {
  const start = args.findIndex(({ text }) => !/^-([HLPEXdsx]+|O\d|-)$/.test(text));
  const rest = start < 0 ? [] : args.slice(start);
  const end = rest.findIndex(({ text }) => /^(-.|[(!]$)/.test(text));
  const roots = rest.splice(0, end < 0 ? rest.length : end);
  const [actions, tests, values]: [Action[], Value[], Value[]] = [[], [], []];
  let filtered = false;
  for (let arg = rest.shift(); arg; arg = rest.shift()) {
    const name = arg.text;
    const act = (taken: Value[], batched = false): void =>
      void actions.push({ name, args: taken, batched, tests: tests.slice(0, 200), filtered });
    if (/^-(exec|ok)(dir)?$/.test(name)) {
      const stop = rest.findIndex(
        ({ text }, index) => text === ';' || (text === '+' && rest[index - 1]?.text === '{}'),
      );
      act(rest.splice(0, stop < 0 ? rest.length : stop), rest.shift()?.text === '+');
      filtered = true;
    } else if (/^-f(print[0f]?|ls)$/.test(name)) act(rest.splice(0, name === '-fprintf' ? 2 : 1));
    else if (name === '-delete') act([]);
    else {
      const value = TAKES_VALUE.test(name) ? rest.splice(0, 1) : [];
      values.push(...value.filter((item) => !item.splits));
      if (!PRINTS.test(name)) tests.push(arg, ...value);
      const keepsAll = NO_REAL_FILTER.has(name) && !(name === '-type' && /[lpsbc]/.test(value[0]?.text ?? ''));
      if (!keepsAll && !(/name$/.test(name) && value[0]?.text === '*')) filtered = true;
    }
  }
  return { roots: roots.length > 0 ? roots : [literal('.')], actions, filtered, values };
}

/** What an action is applied to: for the preview the real matches, and otherwise "somewhere below the roots". */
function matchesFor(call: Call, roots: Value[], action: Action, alone: boolean): readonly Value[] {
  const paths = roots.map((root) => foundBelow(root, action.filtered));
  if (!alone) return paths;
  const words = [...call.args.filter(({ text }) => /^-[HLPE]$/.test(text)), ...roots, ...action.tests];
  const { cwd, elsewhere } = call.shell;
  // Deleting empty folders empties their parents, so a listing made beforehand would fall short.
  const repeatable =
    words.every(isExact) &&
    action.tests.length < 200 &&
    cwd &&
    !elsewhere &&
    !(call.mentions('-empty') && !call.mentions('f'));
  if (!repeatable) return paths;
  const command = `cd ${quote(cwd)} && ${commandLine(['find', ...words.map(({ text }) => text), '-print0'])}`;
  return itemsOf(
    { paths, rerun: { command, sources: roots.map((root) => call.pathOf(root) ?? '/') } },
    new RegExp(RECORD_END),
    call.ledger,
  );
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

function find(call: Call): void {
  const { roots, actions, filtered, values } = readExpression(call.args);
  call.settle(values);
  call.asksIf(actions.some(({ name }) => name.startsWith('-ok')));
  const changesBefore = call.ledger.marks;
  for (const action of actions) {
    if (action.name.startsWith('-f')) {
      call.files('write', action.args[0]);
      continue;
    }
    const matches = matchesFor(call, roots, action, actions.length === 1 && !call.mentions('-quit'));
    if (action.name === '-delete') {
      call.files('delete', matches, {
        lossless:
          action.tests.some(({ text }) => text === '-empty') && call.mentions('d') && !call.mentions('-o -or ! -not'),
      });
      if (!action.filtered && filtered) {
        call.hazard(
          'delete-before-filter',
          'files',
          '-delete stands before the tests, so it deletes everything. Safer: put it last.',
        );
      }
    } else if (action.name.endsWith('dir')) {
      // The command runs in each match's own folder.
      runOn(
        call,
        action.args,
        roots.map((root) => foundBelow(root, action.filtered)),
        action.batched,
      );
      if (call.ledger.marks > changesBefore) for (const root of roots) call.writesInside(root);
    } else runOn(call, action.args, matches, action.batched);
  }
  call.files('list', roots, { tree: true });
  if (call.ledger.marks > changesBefore) {
    warnOfSlips(call, roots);
    if (call.mentions('-L -follow -files0-from')) call.opaque('may reach outside the folders that it names');
  }
  if (actions.length === 0 && !call.mentions('-printf -ls'))
    call.output.paths = roots.map((root) => foundBelow(root, filtered));
}

function fd(call: Call): void {
  const split = call.words.findIndex((word) => /^(-[a-zA-Z]*[xX]|--exec(-batch)?)$/.test(word));
  const options = call.options(
    'e t d E S o c j extension type max-depth exclude size changed-within changed-before',
    split < 0 ? call.args : call.args.slice(0, split),
  );
  const [pattern, ...folders] = options.operands;
  const roots = folders.length > 0 ? folders : [literal('.')];
  const paths = roots.map((root) =>
    foundBelow(
      root,
      options.has('e extension S size changed-within changed-before') || !/^\.?$/.test(pattern?.text ?? ''),
    ),
  );
  call.files('list', roots, { tree: true });
  if (options.has('x X exec exec-batch base-directory')) call.opaque();
  if (split < 0) call.output.paths = paths;
  else {
    const template = call.args
      .slice(split + 1)
      .filter(({ text }) => text !== ';')
      .map((arg) => (/\{[./]+\}/.test(arg.text) ? unknown(arg.shown) : arg));
    runOn(
      call,
      template.some(({ text }) => text.includes('{}')) ? template : [...template, literal('{}')],
      paths,
      false,
    );
  }
}

function grep(call: Call): void {
  const options = call.options(
    'e f m A B C d D regexp file max-count include exclude exclude-dir context glob type pre',
  );
  const walks = /^(rg|ag|ack)$/.test(call.program);
  const tree = walks || options.has('r R recursive dereference-recursive');
  const named = options.has('e f regexp file files') ? options.operands : options.operands.slice(1);
  const files = named.length === 0 && tree && Object.keys(call.stdin).length === 0 ? [literal('.')] : named;
  if (!walks && call.program !== 'ugrep') call.settle();
  else if (options.has('pre hostname-bin pager filter')) call.opaque('runs another program');
  if (tree) call.files('read', files, { tree, partial: true });
  else passLines(call, files);
  if (options.has('o c n b only-matching count line-number')) call.output.paths = undefined;
  if (options.has('l L files-with-matches files-without-match files') && files.length > 0) {
    call.output.paths = files.map((file) =>
      tree && isExact(file) ? foundBelow(file, true) : { ...file, partial: true },
    );
  }
}

export const SEARCH: Family = {
  find,
  'fd fdfind': fd,
  'grep egrep fgrep zgrep bzgrep xzgrep pcregrep pdfgrep ugrep rg ag ack': grep,
};
