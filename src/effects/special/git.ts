// Where git's changes fall, which depends on the repository that it finds.
import { basename, dirname, join } from 'node:path';
import { orUndefined } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import type { Call } from '../call.ts';
import type { Given } from '../given.ts';
import { exists, isDirectory, repositoryRoot } from '../locate.ts';
import { after, foundBelow, isExact, literal, type Value } from '../value.ts';

const HARMLESS_SETTING =
  /^(color\.|user\.|advice\.|column\.|log\.(date|decorate)|status\.|core\.(quotepath|abbrev)|core\.pager=(cat)?$|pager\.\w+=false$|diff\.(renames|algorithm|context|noprefix))/i;

function repositoryOf(call: Call): string | undefined {
  const { cwd, elsewhere } = call.shell;
  if (cwd === undefined || elsewhere) return cwd;
  return repositoryRoot(cwd) ?? cwd;
}

export function gitSettings(call: Call, given: Given): void {
  for (const setting of given.values('SETTING').filter(({ text }) => !HARMLESS_SETTING.test(text))) {
    call.opaque('is given a setting that can run other programs');
    const [prefix] = /^(alias\.[\w-]+=!|core\.(pager|editor|sshCommand|fsmonitor)=)/i.exec(setting.text) ?? [];
    if (prefix) call.script(after(setting, prefix.length));
  }
}

export function gitLooks(call: Call): void {
  const root = repositoryOf(call);
  call.files('list', root === undefined ? [] : literal(root), { tree: true });
}

export function gitLists(call: Call): void {
  call.output.paths = [foundBelow(literal('.'), true)];
}

export function gitTop(call: Call): void {
  const root = repositoryOf(call);
  if (root && !call.shell.elsewhere) call.output.text = literal(root);
}

function changesRepository(call: Call, given: Given, part: string): void {
  const root = repositoryOf(call);
  const data = root && join(root, '.git');
  if (given.has('--git-dir', '--work-tree')) call.opaque('is pointed at another repository');
  if (data && exists(data) && !isDirectory(data)) call.opaque('keeps the data of this working tree in another folder');
  const place =
    root === undefined
      ? undefined
      : { ...literal(join(root, part)), shown: 'the repository', open: call.shell.cwdDoubtful };
  call.files('edit', place, { tree: true, partial: true });
}

/** Changes the repository's own data, and leaves the working tree alone. */
export const gitData = (call: Call, given: Given): void => changesRepository(call, given, '.git');
export const gitTree = (call: Call, given: Given): void => changesRepository(call, given, '');

/** `git checkout NAME` switches to a branch, or overwrites a file's changes. */
export function gitCheckout(call: Call, given: Given): void {
  const { operands, reading } = given;
  const isBranch = (name: string): boolean => exists(join(repositoryOf(call) ?? '', '.git/refs/heads', name));
  // A version such as 1.x has no file type.
  const isPath = (operand: Value): boolean =>
    /^\.|\*|\/$/.test(operand.text) ||
    (!isBranch(operand.text) &&
      (exists(call.pathOf(operand) ?? '') || /(?<!\d(?=\.x$))\.[a-z]{1,5}$/i.test(operand.text)));
  const afterSeparator = reading.separator !== undefined && reading.separator < call.args.length - 1;
  if (afterSeparator || (!given.has('-b', '-B', '--orphan', '-t') && (operands.length > 1 || operands.some(isPath))))
    call.destroys('files', 'checkout throws away uncommitted changes', '`git stash` keeps them');
}

export function gitClean(call: Call): void {
  if (repositoryOf(call) === call.ledger.world.home)
    call.destroys('system', 'clean works on your whole home folder here');
}

export function gitGlobalConfig(call: Call): void {
  call.files('edit', [
    call.inHome('.gitconfig'),
    ...[call.inHome('.config/git/config')].filter(({ text }) => exists(text)),
  ]);
}

export function gitInit(call: Call, given: Given): void {
  const folder = given.value('FOLDER') ?? literal('.');
  call.writesInside(isExact(folder) && !given.has('--bare') ? literal(join(folder.text, '.git')) : folder);
}

export function gitClone(call: Call, given: Given): void {
  const source = given.value('REPOSITORY') ?? literal('');
  const name =
    source.text
      .split(/[/:]/)
      .findLast((part) => part !== '' && part !== '.git')
      ?.replace(/\.git$/, '') ?? '.';
  call.writesInside(
    given.value('FOLDER') ?? { ...literal(given.has('--bare', '--mirror') ? `${name}.git` : name), open: source.open },
  );
}

export function gitWorktree(call: Call, given: Given): void {
  for (const folder of given.values('FOLDER')) {
    // A working tree can be named by its last component, and the repository knows where that is.
    const known = orUndefined(() => readText(`${repositoryOf(call)}/.git/worktrees/${basename(folder.text)}/gitdir`));
    for (const place of [folder, ...(known ? [literal(dirname(known))] : [])]) call.writesInside(place);
  }
}
