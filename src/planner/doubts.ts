// Faults that can be found without running anything. A command with one may still be offered, with the doubt in words.

import { resolve } from 'node:path';
import type { Context } from '../context/context.ts';
import { distinct } from '../core/lists.ts';
import { ancestors, isWithin } from '../core/paths.ts';
import { type Effects, type Invocation, isChange, type ProgramCall } from '../effects/effects.ts';
import { exists } from '../effects/files/locate.ts';
import { UNKNOWN } from '../effects/shell/value.ts';
import type { World } from '../effects/world.ts';
import { manualFor } from '../manual/manual.ts';
import { annotate } from '../programs/annotate.ts';
import {
  does,
  entryFor,
  hasTrait,
  isBuiltin,
  isKnownProgram,
  packageOf,
  readingOf,
  SHELL,
  valuesFor,
  wordsFor,
} from '../programs/facts.ts';
import { INSTALLERS } from '../programs/installers.ts';
import type { GivenOption } from '../programs/reading.ts';
import { findProgram } from '../runner/probe.ts';
import type { Checked } from '../safety/check.ts';
import { bsdDoubts } from './bsd.ts';
import type { Doubt } from './doubt-kinds.ts';
import { droppedDetails } from './dropped-details.ts';

export interface Examined extends Checked {
  command: string;
  /** The words that the command is held to. After a revision or for a fix, those are not the request's. */
  said: string;
  context: Context;
  world: World;
}

function missingPrograms({ effects, command, world }: Examined): Doubt[] {
  if (/\binstall\b/.test(command)) return [];
  const absent = effects.programs
    .filter(({ elsewhere }) => !elsewhere)
    .map(({ program }) => program)
    .filter(
      (program) =>
        /^[\w.+-]+$/.test(program) &&
        !command.includes(`/${program}`) &&
        !isBuiltin(program) &&
        !world.shellOptions?.functions.includes(program) &&
        !findProgram(program),
    );
  const [, installer] =
    (absent.length > 0 && Object.entries(INSTALLERS).find(([manager]) => findProgram(manager))) || [];
  return [...new Set(absent)].map((program) => ({
    kind: 'not-installed',
    name: program,
    install: installer && `${installer} ${packageOf(program)}`,
  }));
}

/** The entries were written from GNU's manuals, so with those tools there is no need to open one. */
function hasOnlyKnownFlags(call: Invocation): boolean {
  return readingOf(call)?.flags.every(({ option }) => option !== undefined && option.flavour !== 'BSD') ?? false;
}

/** For a call of Drift itself, whose entry lists all its flags. */
export function flagsWithoutEntry({ programs }: Effects): Doubt[] {
  return programs.flatMap((call) =>
    (readingOf(call)?.flags ?? [])
      .filter(({ option }) => option === undefined)
      .map(({ spelling }): Doubt => ({ kind: 'unlisted-flag', program: call.program, flag: spelling })),
  );
}

function unlistedFlags({ effects, context }: Examined): Doubt[] {
  const unsettled = effects.programs
    .slice(0, 12)
    .filter((call) => context.card.tools !== 'GNU' || !hasOnlyKnownFlags(call));
  return unsettled.flatMap(({ program, args }) => {
    const flags = args.filter((arg) => /^--?[a-z]/i.test(arg));
    const manual =
      flags.length > 0 && !isBuiltin(program) && !hasTrait(program, 'passes-flags') ? manualFor(program) : undefined;
    const entry = entryFor(program);
    // Most flags are found in the page's raw text, and then it need not be parsed.
    const isThere = (flag: string): boolean =>
      manual?.plainlyHas(flag.split('=', 1).join('')) ||
      (!entry?.form('GNU').styles.has('whole-words') &&
        /^-[a-z]+$/i.test(flag) &&
        [...flag.slice(1)].every((letter) => manual?.plainlyHas(`-${letter}`)));
    // A subcommand with options of its own has its own page.
    if (!manual || (!entry?.form('GNU').styles.has('own-options') && flags.every(isThere))) return [];
    return annotate(program, args)
      .pieces.filter(({ unlisted }) => unlisted)
      .map(({ text }): Doubt => ({ kind: 'unlisted-flag', program, flag: text.replaceAll(UNKNOWN, '…') }));
  });
}

/** The folder that it enters, and the files that its options name. */
function namedInputs(call: ProgramCall): { shown: string; path: string }[] {
  const isFile = (value: string): boolean => /^[\w./ -]+\.[a-z]\w*$/i.test(value);
  const isInput = ({ option }: GivenOption): boolean =>
    /^(PATH|FILE)$/.test(option?.values[0] ?? '') && !option?.spellings.some((name) => /^-o$|^--out/.test(name));
  const values = (readingOf(call)?.flags ?? [])
    .filter(isInput)
    .flatMap(({ values: [span] }) => (span ? [call.args[span.index]?.slice(span.from) ?? ''] : []))
    .filter(isFile);
  const folders = valuesFor(call, 'enters').filter((arg) => /^[\w./][\w./ -]*$/.test(arg));
  const { folder } = call;
  return folder ? [...folders, ...values].map((shown) => ({ shown, path: resolve(folder, shown) })) : [];
}

/** The paths, as written, that the command needs and that neither exist nor are made by it. */
export function missingPaths({ files, programs, scripts, complete }: Effects): string[] {
  const made = new Set<string>();
  const missing: string[] = [];
  for (const file of files) {
    const { path, action, shown, program } = file;
    if (path === undefined || file.elsewhere || file.supposing) continue;
    // After an option that Drift does not know, an operand may be its value.
    const isSurelyPath =
      (program === SHELL || isKnownProgram(program) || (programs.length === 1 && scripts.length > 0)) &&
      (complete ? /^[^-\d]/ : /^[\w~./ -]*(\/[\w.]|\.[a-z])[\w./ -]*$/i).test(shown);
    const needsIt = !isChange(file) || /^(move|delete|alter)$/.test(action) || file.existing;
    if (!needsIt) made.add(path);
    else if (
      isSurelyPath &&
      !file.glob &&
      !file.partial &&
      !exists(path) &&
      ![path, ...ancestors(path)].some((place) => made.has(place))
    )
      missing.push(shown);
  }
  // Entries tell what a program changes, and not each file that it needs.
  for (const { shown, path } of programs.filter((call) => !call.elsewhere).flatMap(namedInputs))
    if (!exists(path) && ![...made].some((place) => isWithin(place, path) || isWithin(path, place)))
      missing.push(shown);
  const mayMakeFiles = (earlier: Invocation): boolean =>
    !isKnownProgram(earlier.program) || does(earlier, 'unknown') || scripts.length > 0;
  return programs.slice(0, -1).some(mayMakeFiles) ? [] : [...new Set(missing)];
}

function asInvocation(line: string): Invocation {
  const [program = '', ...args] = line.split(' ');
  return { program, args };
}

const taskFileOf = (call: Invocation): string | undefined => wordsFor(call, 'runs-tasks').at(-1);

function missingNames({ effects, context }: Examined): Doubt[] {
  const doubts = missingPaths(effects).map((name): Doubt => ({ kind: 'no-path', name }));
  for (const call of effects.programs.slice(0, 1)) {
    const [name, ...more] = valuesFor(call, 'names-branch');
    const { allBranches = [] } = context.card.git ?? {};
    if (
      name &&
      more.length === 0 &&
      allBranches.length > 0 &&
      !/^(HEAD|[\da-f]{7})|[~^@\0]/.test(name) &&
      !allBranches.includes(name) &&
      !exists(`${context.card.cwd}/${name}`)
    )
      doubts.push({ kind: 'no-branch', name });
    const [script] = valuesFor(call, 'names-task');
    // The card gives each script as the command that runs it, and all runners of a kind share a task file.
    const known = context.card.scripts.filter((line) => taskFileOf(asInvocation(line)) === taskFileOf(call));
    if (script && /^[\w:-]+$/.test(script) && known.length > 0 && !known.some((line) => line.endsWith(` ${script}`)))
      doubts.push({ kind: 'no-script', name: script });
  }
  return doubts;
}

function madeUpHost({ effects, command, said, context }: Examined): Doubt[] {
  const [, host] = /\bhttps?:\/\/([\w.-]+)/.exec(command) ?? [];
  const isStandIn = /\b(example|mydomain|yourdomain|mysite|yoursite)\./.test(host ?? '');
  return effects.network && host && isStandIn && !`${said} ${context.piped} ${context.terminal}`.includes(host)
    ? [{ kind: 'made-up-host', name: host }]
    : [];
}

function tooWide({ effects, said, world }: Examined): Doubt[] {
  // To see what fills a disk, `du` has to start at the top.
  const isWide = effects.files.some(
    ({ path, tree, elsewhere, program }) => path === '/' && tree && !elsewhere && !hasTrait(program, 'sums-folders'),
  );
  return isWide && world.cwd !== '/' && !/(^|[\s"'`])\/(\W|$)/.test(said) ? [{ kind: 'too-wide' }] : [];
}

/** A program such as `du` adds up what is below each name, so in a ranking of sizes the folders come first. */
function ranksFolders({ effects, said, context }: Examined): Doubt[] {
  const asksForFiles =
    /\bfiles?\b/i.test(said) && !/\b((sub-?)?(folders|dirs|directories)|types?|extensions?)\b/i.test(said);
  const hasFolders = context.card.paths.some((path) => /^[^.][^/]*\/$/.test(path));
  const takesAll = ({ program, isDirect, args }: ProgramCall): boolean =>
    hasTrait(program, 'sums-folders') && isDirect && !args.some((arg) => /\.\w+$|^--files0-from/.test(arg));
  const [first, second] = effects.programs;
  return asksForFiles && hasFolders && first && takesAll(first) && second && hasTrait(second.program, 'sorts')
    ? [{ kind: 'ranks-folders' }]
    : [];
}

/** Outside the user's own shell, a command runs in a new one. */
function needsOwnShell({ effects, world }: Examined): Doubt[] {
  return (world.shellOptions ? [] : effects.programs).flatMap((call) => {
    const [lacks] = wordsFor(call, 'needs-shell');
    return lacks ? [{ kind: 'needs-own-shell', name: call.program, lacks }] : [];
  });
}

export function doubtsAbout(examined: Examined): Doubt[] {
  const finders = [
    missingPrograms,
    unlistedFlags,
    missingNames,
    droppedDetails,
    madeUpHost,
    tooWide,
    ranksFolders,
    needsOwnShell,
    bsdDoubts,
  ];
  return distinct(finders.flatMap((find) => find(examined)));
}
