import { basename, dirname, join } from 'node:path';
import { orUndefined } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import type { Call, Family } from '../call.ts';
import { exists, isDirectory, repositoryRoot } from '../locate.ts';
import type { Options } from '../options.ts';
import { after, foundBelow, joinValues, literal, type Value } from '../value.ts';

interface Git {
  call: Call;
  verb: string;
  options: Options;
  words: string[];
}

const VALUED =
  'm message F file b B c C s? source onto format sort n? contains merged no-merged points-at e? exclude o? output author date depth branch filter initial-branch template origin reference';
const LOOKS =
  /^(status|log|show|diff|blame|annotate|shortlog|describe|grep|ls-files|ls-tree|ls-remote|rev-parse|rev-list|cat-file|show-ref|show-branch|for-each-ref|merge-base|name-rev|whatchanged|count-objects|check-ignore|check-attr|cherry|range-diff|diff-tree|diff-files|diff-index|verify-commit|verify-tag|fsck|var|version|help)$/;
/** Subcommands that change the repository's own data but leave the working tree alone. */
const KEEPS_TREE =
  /^(add|branch|tag|fetch|push|remote|config|notes|update-ref|symbolic-ref|update-index|gc|prune|repack|reflog|pack-refs|replace)$/;
const CHANGES_TREE =
  /^(commit|checkout|switch|restore|reset|clean|stash|merge|rebase|pull|cherry-pick|revert|am|apply|rm|mv|bisect|submodule|sparse-checkout|read-tree|checkout-index|format-patch|filter-branch|filter-repo|worktree|lfs)$/;
const HARMLESS_CONFIG =
  /^(color\.|user\.|advice\.|log\.(date|decorate)|status\.|core\.(quotepath|abbrev)|core\.pager=(cat)?$|diff\.(renames|algorithm|context))/i;

function onlyLooks({ verb, options, words }: Git): boolean {
  const [action] = words;
  const listing =
    'a all r remotes v verbose l list n show-current format sort contains no-contains merged no-merged points-at color no-color column i';
  switch (verb) {
    case 'branch':
    case 'tag':
      return (
        options.hasOnly(verb === 'tag' ? listing.replace('a all ', '') : listing) &&
        (words.length === 0 || options.has('list') || (verb === 'tag' && options.has('l n')))
      );
    case 'config':
      return (
        !options.has('unset unset-all add replace-all e edit rename-section remove-section') &&
        (options.hasExactly('l list get get-all get-regexp') ||
          action === 'get' ||
          action === 'list' ||
          (words.length === 1 && action !== 'edit'))
      );
    case 'remote':
      return action === undefined || action === 'show' || action === 'get-url';
    case 'reflog':
      return !/^(expire|delete|drop|write)$/.test(action ?? '') || options.hasExactly('n dry-run');
    case 'stash':
    case 'worktree':
    case 'notes':
    case 'sparse-checkout':
      return action === 'list' || action === 'show';
    case 'submodule':
    case 'lfs':
      return action === undefined || /^(status|summary|ls-files)$/.test(action);
    case 'symbolic-ref':
      return words.length === 1 && !options.has('d delete');
    case 'clean':
    case 'rm':
    case 'mv':
    case 'add':
    case 'prune':
      return options.hasExactly('n dry-run');
    case 'apply':
      return options.hasExactly('check stat numstat') && !options.has('apply');
    default:
      return LOOKS.test(verb) && !options.has('lost-found');
  }
}

const UNCOMMITTED = 'throws away uncommitted changes';
const STASH_FIRST = '`git stash` keeps them';

/** What is lost, and a safer way. */
function loss({ call, verb, options, words }: Git): [string, string?] | undefined {
  const [action = ''] = words;
  const when = (condition: boolean, what: string, safer?: string): [string, string?] | undefined =>
    condition ? [what, safer] : undefined;
  switch (verb) {
    case 'reset':
      return when(options.has('hard'), `--hard ${UNCOMMITTED}`, STASH_FIRST);
    case 'checkout': {
      const isBranch = (name: string): boolean => exists(join(repositoryOf(call) ?? '', '.git/refs/heads', name));
      const isPath = (operand: Value): boolean =>
        /^\.|\*|\/$/.test(operand.text) ||
        (!isBranch(operand.text) &&
          (exists(call.pathOf(operand) ?? '') ||
            /^(?!(feature|release|(hot|bug)?fix)\/).*\.[a-z]{1,5}$/i.test(operand.text)));
      const namesFiles =
        call.words.slice(0, -1).includes('--') ||
        (!options.has('b B orphan t track') && (words.length > 1 || options.operands.some(isPath)));
      if (options.has('B') && words.length > 0) return ['-B moves the branch, and can drop its commits'];
      return when(options.has('f force') || namesFiles, UNCOMMITTED, STASH_FIRST);
    }
    case 'switch':
      return when(options.has('f force discard-changes'), UNCOMMITTED, STASH_FIRST);
    case 'restore':
      return when(!options.hasExactly('S staged') || options.has('W worktree'), UNCOMMITTED, STASH_FIRST);
    case 'rm':
    case 'checkout-index':
    case 'submodule':
    case 'worktree':
      return when(options.has('f force') && !options.has('cached') && action !== 'add', UNCOMMITTED);
    case 'read-tree':
      return when(options.has('reset') && options.has('u'), UNCOMMITTED);
    case 'clean':
      return ['deletes untracked files, which git has no copy of', '`git clean -n` lists them first'];
    case 'stash':
      return when(action === 'drop' || action === 'clear', `${action} deletes stashed work`);
    case 'branch':
      return when(
        options.has('D M f force'),
        'drops or moves a branch even if it is not merged',
        '-d refuses to lose commits',
      );
    case 'reflog':
    case 'prune':
    case 'gc':
      return when(
        verb !== 'gc' || /^(now|all)$/.test(options.value('prune')?.text ?? ''),
        'erases the records that lost commits are recovered from',
      );
    case 'update-ref':
      return when(options.has('d delete'), 'deletes a reference');
    case 'filter-branch':
    case 'filter-repo':
      return ['rewrites the whole history', 'work in a fresh clone'];
    default:
      return undefined;
  }
}

function push({ call, options, words }: Git): void {
  if (options.hasExactly('n dry-run')) return;
  const deletes = options.has('d delete prune') || words.some((word) => word.startsWith(':'));
  if (options.has('f force mirror') || words.some((word) => word.startsWith('+'))) {
    call.destroys(
      'network',
      'push overwrites history on the remote',
      "--force-with-lease refuses to drop other people's commits",
    );
  } else if (deletes) call.destroys('network', 'push deletes a branch or tag on the remote');
  else call.changes('network', 'push publishes commits');
}

function repositoryOf(call: Call): string | undefined {
  const { cwd, elsewhere } = call.shell;
  if (cwd === undefined || elsewhere) return cwd;
  return repositoryRoot(cwd) ?? cwd;
}

function recordWrites({ call, verb, options, words }: Git): void {
  if (verb === 'config' && options.has('global system f file')) {
    const own = options.has('system')
      ? [literal('/etc/gitconfig')]
      : [call.inHome('.gitconfig'), ...[call.inHome('.config/git/config')].filter(({ text }) => exists(text))];
    return void call.files('edit', options.has('f file') ? [options.value('file') ?? options.operands[0]] : own);
  }
  if (verb === 'init')
    return void call.files('edit', literal(join(words[0] ?? '.', options.has('bare') ? '' : '.git')), {
      tree: true,
      partial: true,
    });
  if (verb === 'clone') {
    const name = (words[0] ?? '').replace(/(\.git)?\/?$/, '').replace(/.*[/:]/, '') || '.';
    if (words.length > 2 || options.has('separate-git-dir')) call.opaque('may write to another folder');
    return void call.writesInside(
      options.operands.slice(1).at(-1) ?? literal(options.has('bare mirror') ? `${name}.git` : name),
    );
  }
  const root = repositoryOf(call);
  const data = root && join(root, '.git');
  if (!KEEPS_TREE.test(verb) && !CHANGES_TREE.test(verb)) call.opaque(`${verb} is not a subcommand that Drift knows`);
  if (data && exists(data) && !isDirectory(data)) call.opaque('keeps the data of this working tree in another folder');
  const touched = KEEPS_TREE.test(verb) || (verb === 'stash' && /^(drop|clear)$/.test(words[0] ?? '')) ? data : root;
  call.files(
    'edit',
    touched === undefined ? undefined : { ...literal(touched), shown: 'the repository', open: call.shell.cwdDoubtful },
    { tree: true, partial: true },
  );
  if (verb === 'worktree') {
    // A working tree can be named by its last component, and the repository knows where that is.
    const known = orUndefined(() => readText(`${data}/worktrees/${basename(words[1] ?? '')}/gitdir`));
    for (const folder of [
      ...options.operands.slice(1, words[0] === 'move' ? 3 : 2),
      ...(known ? [literal(dirname(known))] : []),
    ])
      call.writesInside(folder);
  }
  if (verb === 'format-patch' && options.has('o output-directory')) {
    call.opaque('writes patches to another folder');
    for (const folder of options.operands)
      if (call.words[call.args.indexOf(folder) - 1] === '-o') call.writesInside(folder);
  }
  if (verb === 'clean' && root === call.ledger.world.home)
    call.destroys('system', 'clean works on your whole home folder here');
}

function git(outer: Call): void {
  const global = outer.leadingOptions('C c git-dir work-tree namespace config-env');
  const call = global.values('C').reduce((moved: Call, folder) => moved.within(folder), outer);
  const [subcommand, ...args] = global.operands;
  for (const setting of global.values('c config-env exec-path')) {
    if (HARMLESS_CONFIG.test(setting?.text ?? '')) continue;
    call.opaque('is given a setting that can run other programs');
    const [prefix] = /^(alias\.[\w-]+=!|core\.(pager|editor|sshCommand|fsmonitor)=)/i.exec(setting?.text ?? '') ?? [];
    if (setting && prefix) call.script(after(setting, prefix.length));
  }
  if (!subcommand || (args.length === 1 && /^(--help|-h)$/.test(args[0]?.text ?? ''))) return;
  const verb = subcommand.text;
  const options = call.options(
    verb === 'clean'
      ? 'e exclude'
      : /^(branch|tag|config|add|rm|push|status|diff|log|show)$/.test(verb)
        ? VALUED.replace(' b B c C s?', '').replace(' n?', '')
        : VALUED,
    args,
  );
  const parsed: Git = { call, verb, options, words: options.words };
  if (subcommand.open) call.opaque('is given a subcommand that is known only at run time');
  if (
    /^(fetch|pull|push|clone|ls-remote)$/.test(verb) ||
    /^(remote (show|update|prune)|submodule (add|update))/.test(`${verb} ${options.words[0]}`)
  )
    call.usesNetwork();
  if (options.has('upload-pack receive-pack open-files-in-pager ext-diff') || (verb === 'grep' && options.has('O')))
    call.opaque('runs another program');
  call.files(
    'write',
    options.flags.some(({ name }) => name.length > 2 && 'output'.startsWith(name)) ? options.values('output') : [],
  );

  if (onlyLooks(parsed)) {
    const root = repositoryOf(call);
    call.files('list', root === undefined ? [] : literal(root), { tree: true });
    if (verb === 'ls-files') outer.output.paths = [foundBelow(literal('.'), true)];
    if (verb === 'rev-parse' && root && options.hasExactly('show-toplevel') && !call.shell.elsewhere)
      outer.output.text = literal(root);
    return;
  }
  if (verb === 'push') push(parsed);
  const lost = loss(parsed);
  if (lost) call.destroys('files', `${verb} ${lost[0]}`, lost[1]);
  if (global.has('git-dir work-tree')) call.opaque('is pointed at another repository');
  recordWrites(parsed);
  const foreach = args.findIndex(({ text }) => /^(foreach|run|--exec|-x)$/.test(text));
  if (foreach >= 0 && /^(submodule|bisect|rebase)$/.test(verb)) {
    call.opaque();
    call.script(
      joinValues(
        args.slice(foreach + 1).filter(({ text }) => text !== '--recursive'),
        ' ',
      ),
    );
  }
}

export const GIT: Family = { git };
