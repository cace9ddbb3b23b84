// A subcommand that is one of git's aliases has the effects of what it stands for.
import { gitAliases } from '../../../runner/git.ts';
import type { Given } from '../../calls/arguments.ts';
import type { Call } from '../../calls/call.ts';
import { repositoryAt } from '../../files/repository.ts';
import { isExact, literal } from '../../shell/value.ts';
import { pointersIn } from './programs.ts';
import { outputAt, settingsAt } from './settings.ts';

/** git splits an alias at blanks, with quotes and backslashes as in a shell, and expands nothing. */
function wordsOf(alias: string): string[] {
  const words = alias.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/gs) ?? [];
  const unquoted = (_: string, single?: string, double?: string, escaped?: string): string =>
    single ?? double?.replace(/\\(.)/gs, '$1') ?? escaped ?? '';
  return words.map((word) => word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, unquoted));
}

/** `given` holds the options before the subcommand, which stands at `at`. Returns whether that is an alias. */
export function followGitAlias(outer: Call, given: Given, at: number): boolean {
  const call = given.values('PLACE').reduce((moved: Call, folder) => moved.within(folder), outer);
  const { collector, args } = call;
  const [name, options, [cwd, ...others] = []] = [args[at], pointersIn(given), call.possibleFolders()];
  // `-c` can define the alias anew.
  const isRedefined = given
    .values('SETTING')
    .some((setting) => !isExact(setting) || /^(alias|include)/i.test(setting.text));
  if (!name || !isExact(name) || !options || !cwd || others.length > 0 || isRedefined || call.shell.elsewhere)
    return false;
  const alias = gitAliases(settingsAt(call, cwd, options)).get(name.text.toLowerCase());
  if (!alias || collector.activeAliases.has(alias.key)) return false;
  // An alias cannot take the place of a real subcommand, also of one that Drift does not know.
  if (outputAt(call, cwd, [], ['--list-cmds=main,others'])?.split('\n').includes(name.text) !== false) return false;

  collector.activeAliases.add(alias.key);
  if (alias.value.startsWith('!')) {
    if (alias.isLocal) call.runsProjectCode(`runs shell code that this repository names in ${alias.key}`);
    if (at > given.values('PLACE').length * 2) call.opaque('passes its options on to the alias');
    const [code, rest] = [alias.value.slice(1), args.slice(at + 1)];
    const shell = call.child(literal(repositoryAt(cwd)?.tree ?? cwd));
    call.run([...['sh', '-c', rest.length > 0 ? `${code} "$@"` : code, code].map(literal), ...rest], { shell });
    outer.output = call.output;
  } else outer.runInstead([literal('git'), ...args.toSpliced(at, 1, ...wordsOf(alias.value).map(literal))]);
  collector.activeAliases.delete(alias.key);
  return true;
}
