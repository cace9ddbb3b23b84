// Corrections of a failed command that need no model.

import { readdirSync } from 'node:fs';
import { basename, delimiter, dirname, resolve } from 'node:path';
import { type Command, parse, type Word } from 'unbash';
import { nearbyPaths } from '../../context/folder.ts';
import { projectScripts } from '../../context/scripts.ts';
import { closest } from '../../core/distance.ts';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { childrenOf } from '../../core/file-names.ts';
import { analyse } from '../../effects/analyse.ts';
import { isReadOnly } from '../../effects/effects.ts';
import { exists, isDirectory } from '../../effects/files/locate.ts';
import { commandLine, quote } from '../../effects/shell/quote.ts';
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
  calls: Word[][];
}

const valuesOf = (words: readonly Word[]): string[] => words.map(({ value }) => value);
const edits = (word: string): number => (word.length > 5 ? 2 : 1);
const sorted = (word: string): string => [...word].sort().join('');

/** Replaces just these parsed words, and no namesake of theirs. `text` is shell text. */
function replace(command: string, words: readonly Word[], text: string): string {
  return replaceWords(command, ({ pos, end }) =>
    words.some((word) => word.pos === pos && word.end === end) ? text : undefined,
  );
}

/** `right` is data, and is quoted unless `text` says how to write it. */
function swap(
  command: string,
  words: readonly Word[],
  right: string | undefined,
  text: string | undefined = right && quote(right),
): Corrected | undefined {
  const corrected = text ? replace(command, words, text) : command;
  if (corrected === command || !words[0] || !right) return undefined;
  return { command: corrected, corrections: [{ kind: 'replaced', wrong: words[0].value, right }] };
}

/** For `--option=value`, whose value stays as it was written. */
function swapName(command: string, word: Word, wrong: string, right: string | undefined): Corrected | undefined {
  const rest = word.text.startsWith(wrong) ? word.text.slice(wrong.length) : quote(word.value.slice(wrong.length));
  const corrected = right && swap(command, [word], right, quote(right) + (word.value === wrong ? '' : rest));
  return corrected ? { ...corrected, corrections: [{ kind: 'replaced', wrong, right }] } : undefined;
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

function upstream({ command, output }: Case): Corrected | undefined {
  const [, remote, branch] = /^\s+git push --set-upstream ([^\s-]\S*) (\S+)\r?$/m.exec(output) ?? [];
  if (!remote || !branch || !/^git push\s*$/.test(command)) return undefined;
  // Bare, such a name would be an option, or a forced push of another branch.
  const name = /^[-+]/.test(branch) ? `refs/heads/${branch}` : branch;
  return {
    command: commandLine(['git', 'push', '--set-upstream', remote, name]),
    corrections: [{ kind: 'suggested-by-git' }],
  };
}

function ownSuggestion({ command, output, calls, world }: Case): Corrected | undefined {
  const [, offered = ''] =
    /(?:did you mean(?: this| one of these)?|most similar commands? (?:is|are)|maybe you meant|similar name exists)[:?]?\s+((?:.*\n?){1,2})/i.exec(
      output,
    ) ?? [];
  const suggested = (offered.match(/[\w:.-]*\w/g) ?? []).slice(0, 6);
  // A command that only reads, and that its entry knows in full, is not the one that complained.
  const isPlain = (call: Word[]): boolean => isReadOnly(analyse([commandLine(valuesOf(call))], world));
  const suspects = calls.toSorted((one, other) => Number(isPlain(one)) - Number(isPlain(other)));
  for (const word of suspects.flatMap((call) => call.slice(1))) {
    const [wrong = ''] = word.value.split('=', 1);
    const isNamed = wrong !== '' && output.includes(wrong) && !suggested.includes(wrong);
    const [right] = isNamed ? closest(wrong, suggested, edits(wrong) + 1) : [];
    if (right) return swapName(command, word, wrong, right);
  }
  return undefined;
}

function program({ command, calls, world }: Case): Corrected | undefined {
  const firsts = calls.flatMap((call) => call.slice(0, 1));
  const [name] = valuesOf(firsts).filter(
    (first) =>
      /^[\w.+-]+$/.test(first) &&
      !isBuiltin(first) &&
      !findProgram(first) &&
      !world.shellOptions?.aliases[first] &&
      !world.shellOptions?.functions.includes(first),
  );
  if (!name) return undefined;
  const words = firsts.filter(({ value }) => value === name);
  if (isDirectory(resolve(world.cwd, name)) && command.trim() === name)
    return swap(command, words, `cd ${name}`, `cd ${name}`);
  if (exists(resolve(world.cwd, name))) return swap(command, words, `./${name}`);
  const installed = [...(world.env.PATH ?? '').split(delimiter).flatMap(childrenOf), 'cd', 'export', 'source'];
  // `cd..`, `ls-l` and `gitstatus` have lost a blank.
  const head = installed.find(
    (other) =>
      name.startsWith(other) &&
      (/^(\.\.|-\w+)$/.test(name.slice(other.length)) || subcommandsOf(other).includes(name.slice(other.length))),
  );
  const parted = head && `${head} ${name.slice(head.length)}`;
  // A real program that is missing is no slip, unless it is there with a version.
  return parted
    ? swap(command, words, parted, parted)
    : swap(
        command,
        words,
        isKnownProgram(name) ? installed.find((other) => other === `${name}3`) : best(name, installed),
      );
}

function subcommand({ command, calls, output, world }: Case): Corrected | undefined {
  for (const call of calls) {
    const [tool = '', word = '', script = ''] = valuesOf(call);
    const scripts = word === 'run' && script ? projectScripts(world.cwd, ['package.json']).map(({ name }) => name) : [];
    if (does({ program: tool, args: [word, script] }, 'runs-tasks') && scripts.length > 0 && !scripts.includes(script))
      return swap(command, call.slice(2, 3), best(script, scripts));
    const known = subcommandsOf(tool);
    const isReal =
      readingOf({ program: tool, args: [word] })?.unexpected?.kind !== 'subcommand' ||
      known.includes(word) ||
      manualFor(tool, word) !== undefined ||
      (output !== '' && !output.includes(word));
    if (/^[a-z-]{3,}$/.test(word) && !word.startsWith('-') && !isReal)
      return swap(command, call.slice(1, 2), best(word, known));
  }
  return undefined;
}

function flag({ command, calls }: Case): Corrected | undefined {
  for (const call of calls) {
    const [tool = '', ...args] = valuesOf(call);
    const { manual, pieces } = annotate(tool, args);
    const wrong = pieces.find(({ unlisted, text }) => unlisted && text.length > 3)?.text.split(/[= ]/, 1)[0];
    const page = manualFor(tool, args[0] ?? '') ?? manual;
    const flags = readingOf({ program: tool, args })?.flags;
    // The same text may stand earlier as another option's value.
    const word = call
      .slice(1)
      .find(({ value }, at) => value.split('=', 1)[0] === wrong && (flags?.some(({ index }) => index === at) ?? true));
    if (wrong && word)
      return swapName(
        command,
        word,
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
  const name =
    folder && nearMiss(basename(wrong), attempt(UNREACHABLE, () => readdirSync(resolve(cwd, folder))) ?? [], 3);
  return name && (folder === '.' && !wrong.startsWith('./') ? name : `${folder === '/' ? '' : folder}/${name}`);
}

/** The word may also stand as a pattern or a message. It is a path where changing it changes which file is used. */
function swapPath(command: string, wrong: string, found: string | undefined, world: World): Corrected | undefined {
  if (!found) return undefined;
  const right = found.startsWith('-') ? `./${found}` : found;
  const words: Word[] = [];
  eachNode(parse(command), (node) => node.type === 'Word' && node.value === wrong && words.push(node));
  const uses = (line: string): number => analyse([line], world).files.filter(({ shown }) => shown === wrong).length;
  const before = words.length > 1 ? uses(command) : 0;
  const paths = before > 0 ? words.filter((word) => uses(replace(command, [word], quote(right))) < before) : [];
  return swap(command, paths.length > 0 ? paths : words.slice(-1), right);
}

function path({ command, calls, output, world }: Case): Corrected | undefined {
  const paths = nearbyPaths(world.cwd);
  const quoted = quoteRealNames(command, paths);
  if (quoted.corrections.length > 0) return quoted;
  const named = calls
    .map(valuesOf)
    .flatMap(([tool = '', ...args]) => [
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
    .map((wrong) => swapPath(command, wrong, respelled(wrong, world.cwd) ?? nearMiss(wrong, paths), world))
    .find(Boolean);
}

function mode({ command, calls, exitCode, world }: Case): Corrected | undefined {
  const first = calls[0]?.[0]?.value ?? '';
  const file = resolve(world.cwd, first);
  if (!first.includes('/') || !exists(file) || findProgram(file) || exitCode === 1) return undefined;
  return { command: `chmod +x ${quote(first)} && ${command}`, corrections: [{ kind: 'not-executable', path: first }] };
}

/** The files show which flag was missing, in whatever language the error is. */
function missingFlag({ command, calls, world }: Case): Corrected | undefined {
  const { files } = analyse([command], world);
  for (const { program: tool, path: file, shown, tree, glob, from, action } of files) {
    if (file === undefined || tree || glob !== undefined || from !== undefined) continue;
    const cause = action === 'create' ? !exists(dirname(file)) && 'has-no-folder' : isDirectory(file) && 'is-folder';
    const flag = entryFor(tool)?.fixes.find((fix) => fix.cause === cause)?.option;
    const own = calls.filter(([name]) => name?.value === tool);
    const call = own.length === 1 ? own[0] : own.find((words) => valuesOf(words).includes(shown));
    if (!cause || !flag || !call || readingOf({ program: tool, args: valuesOf(call).slice(1) })?.has(flag)) continue;
    const corrected = swap(command, call.slice(0, 1), `${tool} ${flag}`, `${tool} ${flag}`);
    if (corrected) return { ...corrected, corrections: [{ kind: cause, path: shown, program: tool, flag }] };
  }
  return undefined;
}

export function fixByRule(failure: Failure, world: World): Corrected | undefined {
  const commands: Command[] = [];
  eachNode(parse(failure.command), (node) => node.type === 'Command' && commands.push(node));
  const calls = commands
    .map(({ name, args }) => [...(name ? [name] : []), ...args.filter((arg) => arg.type === 'Word')])
    .map((words) => (words[0]?.value === 'sudo' ? words.slice(1) : words));
  for (const rule of [program, upstream, ownSuggestion, subcommand, flag, path, missingFlag, mode, withRights]) {
    const corrected = rule({ ...failure, world, calls });
    if (corrected) return corrected;
  }
  return undefined;
}
