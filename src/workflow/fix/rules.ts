// Corrections of a failed command that need no model.
import { readdirSync } from 'node:fs';
import { basename, delimiter, dirname, resolve } from 'node:path';
import { type Command, parse } from 'unbash';
import { nearbyPaths } from '../../context/folder.ts';
import { projectScripts } from '../../context/scripts.ts';
import { closest } from '../../core/distance.ts';
import { orUndefined } from '../../core/errors.ts';
import { analyse } from '../../effects/analyse.ts';
import { exists, isDirectory } from '../../effects/files/locate.ts';
import { quote } from '../../effects/shell/quote.ts';
import { eachNode } from '../../effects/shell/syntax.ts';
import type { World } from '../../effects/world.ts';
import { manualFor } from '../../manual/manual.ts';
import { type Corrected, nearMiss, quoteRealNames, replaceWords } from '../../planner/corrections.ts';
import { missingPaths } from '../../planner/doubts.ts';
import { annotate } from '../../programs/annotate.ts';
import { does, entryFor, isBuiltin, isKnownProgram, readingOf, subcommandsOf } from '../../programs/facts.ts';
import { findProgram } from '../../runner/probe.ts';
import { withRights } from './sudo.ts';

export interface Failure {
  command: string;
  exitCode?: number | undefined;
  /** What it printed, where that could be had. */
  output: string;
}

interface Case extends Failure {
  world: World;
  /** The words of each simple command in it, without a leading sudo. */
  calls: string[][];
}

const edits = (word: string): number => (word.length > 5 ? 2 : 1);
const sorted = (word: string): string => [...word].sort().join('');

function swap(
  command: string,
  wrong: string,
  right: string | undefined,
  text: string | undefined = right && quote(right),
): Corrected | undefined {
  let done = false;
  const corrected = replaceWords(command, ({ value }) => {
    if (done || !text || value.split('=', 1)[0] !== wrong) return undefined;
    done = true;
    return text + value.slice(wrong.length);
  });
  return done && corrected !== command ? { command: corrected, corrections: [`${wrong} → ${right}`] } : undefined;
}

/** Swapped letters are the likeliest slip, and a well-known program the likeliest aim. */
function best(wrong: string, candidates: Iterable<string>): string | undefined {
  const score = (word: string): number =>
    4 * Number(sorted(word) === sorted(wrong)) +
    2 * Number(isKnownProgram(word)) +
    Number(word[0] === wrong[0]) +
    word.length / 100;
  return closest(wrong, candidates, edits(wrong)).sort((a, b) => score(b) - score(a))[0];
}

function ownSuggestion({ command, output, calls }: Case): Corrected | undefined {
  const [, upstream] = /^\s+(git push --set-upstream \S+ \S+)$/m.exec(output) ?? [];
  if (upstream && /^git push\s*$/.test(command)) return { command: upstream, corrections: ['git suggests it.'] };
  const [, offered = ''] =
    /(?:did you mean(?: this| one of these)?|most similar commands? (?:is|are)|maybe you meant|similar name exists)[:?]?\s+((?:.*\n?){1,2})/i.exec(
      output,
    ) ?? [];
  const suggested = (offered.match(/[\w:.-]*\w/g) ?? []).slice(0, 6);
  for (const word of calls.flatMap((call) => call.slice(1))) {
    const [right] = output.includes(word) && !suggested.includes(word) ? closest(word, suggested, edits(word) + 1) : [];
    if (right) return swap(command, word, right);
  }
  return undefined;
}

function program({ command, calls, world }: Case): Corrected | undefined {
  const [name] = calls
    .map(([first = '']) => first)
    .filter(
      (first) =>
        /^[\w.+-]+$/.test(first) &&
        !isBuiltin(first) &&
        !findProgram(first) &&
        !world.shellOptions?.aliases[first] &&
        !world.shellOptions?.functions.includes(first),
    );
  if (!name) return undefined;
  if (isDirectory(resolve(world.cwd, name)) && command.trim() === name)
    return swap(command, name, `cd ${name}`, `cd ${name}`);
  if (exists(resolve(world.cwd, name))) return swap(command, name, `./${name}`);
  const installed = [
    ...(world.env.PATH ?? '').split(delimiter).flatMap((folder) => orUndefined(() => readdirSync(folder)) ?? []),
    'cd',
    'export',
    'source',
  ];
  // `cd..`, `ls-l` and `gitstatus` have lost a blank.
  const head = installed.find(
    (other) =>
      name.startsWith(other) &&
      (/^(\.\.|-\w+)$/.test(name.slice(other.length)) || subcommandsOf(other).includes(name.slice(other.length))),
  );
  const parted = head && `${head} ${name.slice(head.length)}`;
  // A real program that is missing is no slip, unless it is there with a version.
  return parted
    ? swap(command, name, parted, parted)
    : swap(
        command,
        name,
        isKnownProgram(name) ? installed.find((other) => other === `${name}3`) : best(name, installed),
      );
}

function subcommand({ command, calls, output, world }: Case): Corrected | undefined {
  for (const [tool = '', word = '', script = ''] of calls) {
    const scripts = word === 'run' && script ? projectScripts(world.cwd, ['package.json']).map(({ name }) => name) : [];
    if (does({ program: tool, args: [word, script] }, 'runs-tasks') && scripts.length > 0 && !scripts.includes(script))
      return swap(command, script, best(script, scripts));
    const known = subcommandsOf(tool);
    const isReal =
      readingOf({ program: tool, args: [word] })?.stray?.kind !== 'subcommand' ||
      known.includes(word) ||
      manualFor(tool, word) !== undefined ||
      (output !== '' && !output.includes(word));
    if (/^[a-z-]{3,}$/.test(word) && !word.startsWith('-') && !isReal) return swap(command, word, best(word, known));
  }
  return undefined;
}

function flag({ command, calls }: Case): Corrected | undefined {
  for (const [tool = '', ...args] of calls) {
    const { manual, pieces } = annotate(tool, args);
    const wrong = pieces.find(({ unlisted, text }) => unlisted && text.length > 3)?.text.split(/[= ]/, 1)[0];
    const page = manualFor(tool, args[0] ?? '') ?? manual;
    if (wrong)
      return swap(
        command,
        wrong,
        best(wrong, page?.paragraphs.flatMap(({ term }) => term.match(/--?[a-z][\w-]+/g) ?? []) ?? []),
      );
  }
  return undefined;
}

/** The real path that a mistyped one meant, corrected one name at a time. */
function respelled(wrong: string, cwd: string): string | undefined {
  if (wrong === '.' || wrong === '/' || exists(resolve(cwd, wrong))) return wrong;
  const folder = respelled(dirname(wrong), cwd);
  const name = folder && nearMiss(basename(wrong), orUndefined(() => readdirSync(resolve(cwd, folder))) ?? [], 3);
  return name && (folder === '.' && !wrong.startsWith('./') ? name : `${folder === '/' ? '' : folder}/${name}`);
}

function path({ command, calls, output, world }: Case): Corrected | undefined {
  const paths = nearbyPaths(world.cwd);
  const quoted = quoteRealNames(command, paths);
  if (quoted.corrections.length > 0) return quoted;
  const named = calls.flatMap(([tool = '', ...args]) => [
    ...(tool.includes('/') ? [tool] : []),
    ...args.filter(
      (arg) =>
        tool === 'cd' ||
        (/no such file|not found|did not match|can't open|cannot find/i.test(output) && output.includes(arg)),
    ),
  ]);
  const wrongs = [...missingPaths(analyse([command], world)), ...named].filter(
    (word) => !/^[-~]/.test(word) && !exists(resolve(world.cwd, word)),
  );
  return wrongs
    .map((wrong) => swap(command, wrong, respelled(wrong, world.cwd) ?? nearMiss(wrong, paths)))
    .find(Boolean);
}

function mode({ command, calls, exitCode, world }: Case): Corrected | undefined {
  const [[first = ''] = []] = calls;
  const file = resolve(world.cwd, first);
  if (!first.includes('/') || !exists(file) || findProgram(file) || exitCode === 1) return undefined;
  return { command: `chmod +x ${quote(first)} && ${command}`, corrections: [`${first} is not executable.`] };
}

/** The files show which flag was missing, in whatever language the error is. */
function missingFlag({ command, world }: Case): Corrected | undefined {
  const { files, programs } = analyse([command], world);
  for (const { program: tool, path: file, shown, tree, glob, from, action } of files) {
    if (file === undefined || tree || glob !== undefined || from !== undefined) continue;
    const cause = action === 'create' ? !exists(dirname(file)) && 'has-no-folder' : isDirectory(file) && 'is-folder';
    const flag = entryFor(tool)?.mends.find((mend) => mend.cause === cause)?.option;
    const hasIt = programs.some(
      (call) =>
        call.program === tool && readingOf(call)?.flags.some(({ option }) => option?.spellings.includes(flag ?? '')),
    );
    const corrected = flag && !hasIt ? swap(command, tool, `${tool} ${flag}`, `${tool} ${flag}`) : undefined;
    const why = cause === 'is-folder' ? `${shown} is a folder` : `The folder above ${shown} is missing`;
    if (corrected) return { ...corrected, corrections: [`${why}, so ${tool} needs ${flag}.`] };
  }
  return undefined;
}

export function fixByRule(failure: Failure, world: World): Corrected | undefined {
  const commands: Command[] = [];
  eachNode(parse(failure.command), (node) => node.type === 'Command' && commands.push(node));
  const calls = commands
    .map(({ name, args }) => [name?.value ?? '', ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))])
    .map((words) => (words[0] === 'sudo' ? words.slice(1) : words));
  for (const mend of [program, ownSuggestion, subcommand, flag, path, missingFlag, mode, withRights]) {
    const corrected = mend({ ...failure, world, calls });
    if (corrected) return corrected;
  }
  return undefined;
}
