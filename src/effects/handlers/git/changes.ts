// Where git's changes fall, which depends on the repository that it finds.
import { basename, dirname, join, resolve } from 'node:path';
import { ancestors } from '../../../core/paths.ts';
import { listed } from '../../../core/words.ts';
import type { Given } from '../../calls/arguments.ts';
import type { Call } from '../../calls/call.ts';
import type { FileOptions } from '../../collector.ts';
import { exists, isDirectory, physicalPath, textIfSmall } from '../../files/locate.ts';
import { type Repository, repositoryAt } from '../../files/repository.ts';
import { after, foundBelow, isExact, isKnown, literal, UNKNOWN, unknown, type Value } from '../../shell/value.ts';
import { pointersIn, touchesContent } from './programs.ts';
import { askGit, cleanedPaths, sparedFolders } from './queries.ts';
import { settingsAt } from './settings.ts';
import { summariseGit } from './summary.ts';

const HARMLESS_SETTING =
  /^(color\.|user\.|advice\.|column\.|log\.(date|decorate)|status\.|core\.(quotepath|abbrev)|core\.pager=(cat)?$|pager\.\w+=false$|diff\.(renames|algorithm|context|noprefix))/i;

const POINTERS = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_OBJECT_DIRECTORY', 'GIT_COMMON_DIR'];

/** Outside any repository, it is the one that `git init` would make there. */
function repositoryOf({ shell: { cwd, elsewhere }, collector }: Call): Repository | undefined {
  if (cwd === undefined) return undefined;
  const isMade = (path: string): boolean => collector.predicted.hasChanges && collector.isFolder(path);
  const own = join(cwd, '.git');
  return (elsewhere ? undefined : repositoryAt(cwd, isMade)) ?? { tree: cwd, own, data: own };
}

const rootOf = (repository: Repository | undefined): string | undefined => repository?.tree ?? repository?.data;

export function gitSettings(call: Call, given: Given): void {
  for (const setting of given.values('SETTING').filter(({ text }) => !HARMLESS_SETTING.test(text))) {
    call.opaque('is given a setting that can run other programs');
    const [prefix] = /^(alias\.[\w-]+=!|core\.(pager|editor|sshCommand|fsmonitor)=)/i.exec(setting.text) ?? [];
    if (prefix) call.script(after(setting, prefix.length));
  }
  // Any other use of git is taken to show what files hold.
  const { reading } = given;
  if (reading.does('shows-names') && !reading.does('shows-content') && reading.flags.every(({ known }) => known))
    return;
  const folders = pointersIn(given)?.length === 0 ? call.possibleFolders() : undefined;
  for (const folder of folders ?? [undefined]) call.collector.expose({ kind: 'repository', folder });
}

export function gitLooks(call: Call): void {
  const root = rootOf(repositoryOf(call));
  call.files('list', root === undefined ? [] : literal(root), { tree: true });
}

export function gitLists(call: Call): void {
  call.output.paths = [foundBelow(literal('.'), true)];
}

export function gitTop(call: Call): void {
  const root = repositoryOf(call)?.tree;
  if (root && !call.shell.elsewhere) call.output.text = literal(root);
}

/** The entry says so of a command that prints a branch or a commit. Given anything else, rev-parse prints it back. */
export function gitRevision(call: Call, given: Given): void {
  const isPlain = given.operands.every((operand) => isExact(operand) && !exists(call.pathOf(operand) ?? ''));
  if (isPlain && given.reading.separator === undefined)
    call.output.text = { ...unknown(`$(git ${given.reading.subcommand.join(' ')})`), isRevision: true };
}

/** The user's own filters, such as git-lfs, that some file here is given to. The repository's count wherever they are set. */
function filtersInUse(call: Call, given: Given): string[] {
  const names = (settingsAt(call, call.shell.cwd ?? '/') ?? []).flatMap(({ key, value }) =>
    value === '' ? [] : (/^filter\.(.*)\.(clean|smudge|process)$/.exec(key)?.[1] ?? []),
  );
  const which = ['--cached', '--others', ...(given.has('-f') ? [] : ['--exclude-standard'])];
  return [...new Set(names)].filter(
    (name) => askGit(call, 'ls-files', '-z', ...which, '--', `:(top,attr:filter=${name})`)?.length !== 0,
  );
}

/** git writes through no link, and into no file of the user's. */
function edits(call: Call, path: string | undefined, options: FileOptions): void {
  const place =
    path === undefined ? undefined : { ...literal(path), shown: 'the repository', open: call.shell.cwdUncertain };
  for (const effect of call.files('edit', place, {
    tree: true,
    partial: true,
    noFollow: true,
    manner: 'replaces',
    ...options,
  }))
    effect.divertible = false;
}

/** Changes the repository's own data, and leaves the working tree alone. */
export function gitData(call: Call, given: Given): void {
  const repository = repositoryOf(call);
  const { world, predicted } = call.collector;
  if (
    given.has('--git-dir', '--work-tree') ||
    POINTERS.some((name) => world.env[name] || call.shell.variables.has(name))
  )
    call.opaque('is pointed at another repository');
  if (repository && world.replay && !call.shell.elsewhere) {
    const { data, tree } = repository;
    summariseGit(call, given, tree ?? data);
    const filters = exists(data) && touchesContent(given) ? filtersInUse(call, given) : [];
    if (filters.length > 0) call.opaque(`runs the filter ${listed(filters)}`);
    const configured = settingsAt(call, tree ?? data)?.findLast(({ key }) => key === 'core.worktree')?.value;
    if (configured && physicalPath(resolve(repository.own, configured)) !== tree)
      call.opaque('is pointed at another working tree');
    const isAsToday = ancestors(`${call.shell.cwd}/.git`).every(
      (folder) =>
        !predicted.hasChanges ||
        (predicted.kindOf(`${folder}/.git`) === 'file') ===
          (exists(`${folder}/.git`) && !isDirectory(`${folder}/.git`)),
    );
    if (!isAsToday) call.opaque('works in a repository that an earlier step has moved');
    edits(call, `${data}/objects`, { linkless: true, manner: 'unlinks' });
  }
  edits(call, repository?.data, { linkless: true, gitDir: repository?.own });
}

/** The entry says `tracked` if it changes only tracked files, and `unignored` if it also takes untracked ones. */
export function gitTree(call: Call, given: Given, [reach]: string[]): void {
  const repository = repositoryOf(call);
  const { tree } = repository ?? {};
  const asks = reach && tree && call.collector.world.replay;
  const spares = asks ? sparedFolders(call, given, tree, reach === 'unignored') : [];
  gitData(call, given);
  if (tree || !repository) edits(call, tree, { spares });
}

/** It changes only the index, unless a word that is known only at run time turns out to be an option such as --hard. */
export function gitIndex(call: Call, given: Given): void {
  const { reading, operands } = given;
  const open = call.args.slice(0, reading.separator).filter((arg) => arg.open && !arg.isRevision);
  if (open.length === 0) return void gitData(call, given);
  gitTree(call, given, ['tracked']);
  const [first] = operands;
  if (
    first &&
    open.includes(first) &&
    !isKnown(first) &&
    reading.subcommand[0] === 'reset' &&
    reading.flags.length === 0
  )
    call.destroys('files', `reset throws away uncommitted changes, if ${first.shown} is --hard`);
}

/** `git checkout NAME` switches to a branch, or overwrites a file's changes. */
export function gitCheckout(call: Call, given: Given): void {
  const { operands, reading } = given;
  const isBranch = (name: string): boolean => exists(join(repositoryOf(call)?.data ?? '', 'refs/heads', name));
  // In `feature/$name`, the start tells a branch from a path.
  const mayBePath = (operand: Value): boolean => {
    const start = operand.text.slice(0, Math.max(operand.text.indexOf(UNKNOWN), 0));
    return operand.open || !start.includes('/') || call.isFolder(literal(dirname(`${start}x`)));
  };
  // A version such as 1.x has no file type.
  const isPath = (operand: Value): boolean =>
    (!isKnown(operand) && !operand.isRevision && mayBePath(operand)) ||
    (isKnown(operand) && operand.glob !== undefined) ||
    /^\.|\*|\/$/.test(operand.text) ||
    (!isBranch(operand.text) &&
      (exists(call.pathOf(operand) ?? '') || /(?<!\d(?=\.x$))\.[a-z]{1,5}$/i.test(operand.text)));
  const afterSeparator = reading.separator !== undefined && reading.separator < call.args.length - 1;
  if (afterSeparator || (!given.has('-b', '-B', '--orphan', '-t') && (operands.length > 1 || operands.some(isPath))))
    call.destroys('files', 'checkout throws away uncommitted changes. Safer: `git stash` keeps them');
}

export function gitClean(call: Call, given: Given): void {
  const { tree } = repositoryOf(call) ?? {};
  if (tree === call.collector.world.home) call.destroys('system', 'clean works on your whole home folder here');
  if (!tree || !call.collector.world.replay || given.has('--git-dir', '--work-tree'))
    return void gitTree(call, given, []);
  const paths = cleanedPaths(call, given, tree);
  if (paths) call.files('delete', paths.map(literal), { tree: true });
  else call.files('delete', { ...literal(tree), shown: 'the repository' }, { tree: true, partial: true });
}

export function gitGlobalConfig(call: Call): void {
  call.files('edit', [
    call.inHome('.gitconfig'),
    ...[call.inHome('.config/git/config')].filter(({ text }) => exists(text)),
  ]);
}

export function gitInit(call: Call, given: Given): void {
  const folder = given.value('FOLDER') ?? literal('.');
  const data = isExact(folder) && !given.has('--bare') ? literal(`${folder.text}/.git`) : folder;
  const isNew = isExact(data) && call.collector.world.replay && !call.isFolder(data);
  if (isNew) call.files('create', data, { folder: true });
  call.writesInside(data, { linkless: true });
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
    const known = textIfSmall(`${repositoryOf(call)?.data}/worktrees/${basename(folder.text)}/gitdir`);
    for (const place of [folder, ...(known ? [literal(dirname(known))] : [])]) call.writesInside(place);
  }
}
