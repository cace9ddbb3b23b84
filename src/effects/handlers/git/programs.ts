// The programs that a repository can make git run: its hooks, and those that its settings name.
import { basename, resolve } from 'node:path';
import { childrenOf } from '../../../core/file-names.ts';
import { isWithin, withHome } from '../../../core/paths.ts';
import { listed } from '../../../core/words.ts';
import type { GitSetting } from '../../../runner/git.ts';
import type { Given } from '../../calls/arguments.ts';
import type { Call } from '../../calls/call.ts';
import { exists, isDirectory, physicalPath } from '../../files/locate.ts';
import { isExact } from '../../shell/value.ts';
import { isPartialClone, outputAt, settingsAt } from './settings.ts';

/** What one call of git does, as far as that decides which programs it can start. */
interface Use {
  subcommand: string;
  /** It looks at the content of files, or at the index. */
  content: boolean;
  changes: boolean;
  network: boolean;
  pages: boolean;
  /** It shows a manual. */
  help: boolean;
}

/** What git may do when it is started by another program, or in a submodule. */
const ANY_READING: Use = {
  subcommand: 'any',
  content: true,
  changes: false,
  network: false,
  pages: false,
  help: false,
};

const NO_CONTENT =
  /^(|branch|tag|remote.*|config.*|rev-parse|show-ref|for-each-ref|symbolic-ref|update-ref|merge-base|name-rev|count-objects|var|version|help|init|clone|worktree list|stash (drop|clear))$/;
const ONLY_HISTORY = /^(log|show|rev-list|shortlog|reflog.*|blame|ls-tree|cat-file|stash list)$/;
const NO_SIGNATURES = /^(|status|diff.*|ls-files|rev-parse|add|grep|blame|config.*|remote.*|version|help)$/;
const STARTS_EDITOR = /^(commit|tag|branch|merge|pull|rebase|cherry-pick|revert|am|add|stage|notes|config|replace)\b/;
const MERGES = /^(merge|pull|rebase|cherry-pick|revert|am|apply|stash|checkout|switch|restore|notes|log|show)\b/;

/** The settings that name a program, each with the calls that can start it. */
const PROGRAM_SETTINGS: [key: RegExp, starts: (use: Use, key: string) => boolean][] = [
  [/^(core\.(fsmonitor|alternaterefscommand)|hook\..*\.command)$/, ({ content }) => content],
  [/^(filter\..*\.(clean|smudge|process)|lfs\.(extension|customtransfer)\..*)$/, ({ content }) => content],
  [/^diff\.(external|.*\.(command|textconv))$/, ({ content }) => content],
  [/^core\.pager$/, ({ pages }) => pages],
  [/^pager\./, ({ pages, subcommand }, key) => pages && key === `pager.${subcommand.split(' ', 1)}`],
  [/^gpg\.(.*\.)?(program|defaultkeycommand)$/, ({ subcommand }) => !NO_SIGNATURES.test(subcommand)],
  [/^(core\.(sshcommand|gitproxy|askpass)|credential\.(.*\.)?helper|protocol\.(.*\.)?allow)$/, (use) => use.network],
  [/^(remote\..*\.(uploadpack|receivepack|vcs)|url\..*\.(push)?insteadof)$/, ({ network }) => network],
  [/^(core|sequence)\.editor$/, ({ changes, subcommand }) => changes && STARTS_EDITOR.test(subcommand)],
  [/^merge\..*\.driver$/, ({ subcommand }) => MERGES.test(subcommand)],
  [/^(interactive\.difffilter|gc\.recentobjectshook|submodule\..*\.update)$/, ({ changes }) => changes],
  [/^trailer\..*\.(cmd|command)$/, ({ changes }) => changes],
  [/^tar\..*\.command$/, ({ subcommand }) => subcommand === 'archive'],
  [/^((man|browser|web)\.|help\.(browser|format|htmlpath)$)/, ({ help }) => help],
];
/** Values that name no program, or one that the repository has no say in. */
const HARMLESS_VALUE =
  /^(|true|false|yes|no|on|off|[01]|never|cat|less( -[EFIKMNRSX]+)*|git-lfs (clean -- %f|smudge( --skip)? -- %f|filter-process( --skip)?))$/;
const HARMLESS_HELPER = /^(cache|store|osxkeychain|libsecret|manager(-core)?)$/;
/** Even in the user's own settings, such a program is the repository's. */
const RELATIVE_PROGRAM = /^!?((\w*sh|node|python\d?|perl|ruby) )?["']?[\w.][\w.-]*\//;
const SERVER_ADDRESS = /^((https?|ssh|git):\/\/|[\w.-]+(@[\w.-]+)?:(?![:/]))/;

const HOOKS: [hooks: RegExp, starts: (use: Use) => boolean][] = [
  [
    /commit|merge|rewrite|rebase|applypatch/,
    ({ changes, subcommand }) => changes && /^(commit|merge|pull|rebase|cherry-pick|revert|am)$/.test(subcommand),
  ],
  [
    /^post-checkout$/,
    ({ changes, subcommand }) => changes && /^(checkout|switch|restore|rebase|pull|worktree|bisect)\b/.test(subcommand),
  ],
  [/^pre-push$/, ({ subcommand }) => subcommand === 'push'],
  [/^(reference-transaction|pre-auto-gc)$/, ({ changes, network }) => changes || network],
  // `git status` and `git diff` refresh the index.
  [/^post-index-change$/, ({ content }) => content],
];
/** Names of files that can become a repository's settings or hooks. */
const MAY_CONFIGURE = /\/(\.git|config|config\.worktree|commondir|\.gitconfig)$|\/hooks\/[\w-]+$/;
const MOST_REPOSITORIES = 100;

const lastOf = (settings: readonly GitSetting[], key: string): GitSetting | undefined =>
  settings.findLast((setting) => setting.key === key);

function namesProgram({ key, value }: GitSetting): boolean {
  if (key.startsWith('submodule.')) return value.startsWith('!');
  return !HARMLESS_VALUE.test(value) && !(key.startsWith('credential.') && HARMLESS_HELPER.test(value));
}

function settingsThatRun(settings: readonly GitSetting[], use: Use): string[] {
  const starts = ({ key }: GitSetting): boolean =>
    PROGRAM_SETTINGS.some(([pattern, applies]) => pattern.test(key) && applies(use, key));
  return settings
    .filter((setting) => setting.isLocal || RELATIVE_PROGRAM.test(setting.value))
    .filter(
      (setting) =>
        (starts(setting) && namesProgram(setting)) ||
        // It starts git in repositories that only the history names.
        (use.content && setting.key === 'diff.submodule' && setting.value === 'diff'),
    )
    .map(({ key }) => key);
}

class Inspection {
  readonly hooks: string[] = [];
  readonly settings: string[] = [];
  isReadable = true;
  private readonly call: Call;
  private readonly seen = new Set<string>();

  constructor(call: Call) {
    this.call = call;
  }

  private withLazyFetch(settings: readonly GitSetting[], use: Use): Use {
    if (!isPartialClone(settings)) return use;
    // Branches and commits are nearly always there.
    if (use.content) this.call.usesNetwork();
    // A remote that is a folder or a helper is a program that runs here.
    const local = settings.filter(({ key, value }) => /^remote\..*\.url$/.test(key) && !SERVER_ADDRESS.test(value));
    this.settings.push(...local.map(({ key }) => key));
    return { ...use, network: true };
  }

  private findHooks(folder: string, settings: readonly GitSetting[], use: Use): void {
    const { isLocal = true, value = '' } = lastOf(settings, 'core.hookspath') ?? {};
    // The user's own hooks need no question, but undo cannot know what they change.
    if (!isLocal && /^[/~]/.test(value) && !use.changes) return;
    const starts = (name: string): boolean => HOOKS.some(([hooks, applies]) => hooks.test(name) && applies(use));
    this.hooks.push(...childrenOf(folder).filter((name) => !name.includes('.') && starts(name)));
  }

  /** An earlier step of the command may write the settings that this one reads. */
  private isRewritten(cwd: string, settings: readonly GitSetting[], hooks: string): boolean {
    const included = settings
      .filter(({ key }) => /^include(if\..*)?\.path$/.test(key))
      .map(({ value }) => basename(value));
    return this.call.collector.effects.files.some(({ path = '', action, program, tree, glob }) => {
      if (program === 'git' || (action !== 'write' && action !== 'edit' && !(action === 'create' && tree)))
        return false;
      // A copy, an archive or a search can bring or change a whole repository.
      if (tree && glob?.includes('**') !== false && isWithin(cwd, path)) return true;
      return MAY_CONFIGURE.test(path) || included.includes(basename(path)) || path.startsWith(`${hooks}/`);
    });
  }

  /** git goes into each repository that the index records, whether or not .gitmodules names it. */
  private inspectSubmodules(tree: string, options: readonly string[], use: Use): void {
    const index = outputAt(this.call, tree, options, ['ls-files', '--stage', '-z']);
    this.isReadable &&= index !== undefined;
    for (const [, name = ''] of index?.matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]*)/g) ?? []) {
      // U+FFFD is what is left of a name that is not UTF-8.
      this.isReadable &&= !name.includes('\ufffd');
      // There, `git status` also runs `git log`, and no pager.
      const inner = { ...use, pages: false, subcommand: use.changes ? use.subcommand : ANY_READING.subcommand };
      if (exists(`${tree}/${name}/.git`)) this.inspect(physicalPath(`${tree}/${name}`), [], inner);
    }
  }

  inspect(cwd: string, options: readonly string[], given: Use): void {
    const { call, seen } = this;
    if (seen.has(cwd)) return;
    const settings = seen.add(cwd).size <= MOST_REPOSITORIES ? settingsAt(call, cwd, options) : undefined;
    this.isReadable &&= settings !== undefined;
    if (!settings) return;
    const use = given.help ? given : this.withLazyFetch(settings, given);
    this.settings.push(...settingsThatRun(settings, use));
    const places = ['rev-parse', '--git-common-dir', '--show-cdup'];
    const isNeeded = isDirectory(cwd) && (use.content || use.changes || use.network);
    const [data, up] = (isNeeded && outputAt(call, cwd, options, places)?.split('\n').slice(0, -1)) || [];
    const tree = up === undefined ? undefined : resolve(cwd, up);
    const configured = lastOf(settings, 'core.hookspath')?.value;
    const hooks = configured
      ? resolve(tree ?? cwd, withHome(configured, call.collector.world.home))
      : resolve(cwd, data ?? '.git', 'hooks');
    this.isReadable &&= !this.isRewritten(cwd, settings, hooks);
    if (data === undefined) return;
    this.findHooks(hooks, settings, use);
    if (tree && lastOf(settings, 'core.worktree')) call.files('list', { text: tree, shown: tree });
    const showsSubmodules = lastOf(settings, 'diff.submodule')?.value === 'diff';
    if (tree && use.content && (showsSubmodules || !ONLY_HISTORY.test(use.subcommand)))
      this.inspectSubmodules(tree, options, use);
  }
}

export const touchesContent = ({ reading }: Given): boolean => !NO_CONTENT.test(reading.subcommand.join(' '));

function useOf(given: Given): Use {
  const { reading } = given;
  const help = reading.subcommand[0] === 'help' || reading.words.includes('--help');
  const subcommand = reading.asksForHelp ? 'help' : reading.subcommand.join(' ');
  const code = reading.actions.filter(({ verb }) => verb === 'code').map(({ words }) => words[0] ?? '');
  return {
    subcommand,
    help,
    // `:PATH` is looked up in the index.
    content: !NO_CONTENT.test(subcommand) || reading.texts('WORD').some((word) => /^[:\0]/.test(word)),
    changes: code.some((name) => /^git(Data|Index|Tree|Clean)$/.test(name)),
    network: reading.does('network'),
    pages: !reading.words.slice(0, reading.subcommandAt[0]).some((word) => word === '--no-pager' || word === '-P'),
  };
}

/** The options that point git at another repository. Undefined if their values are not known. */
export function pointersIn(given: Given): string[] | undefined {
  const pointers = given.reading.flags.filter(({ option }) => option?.values.includes('REPOSITORY_PATH'));
  const values = pointers.flatMap((flag) => flag.values.map((span) => given.at(span)));
  const isBare = given.reading.words.slice(0, given.reading.subcommandAt[0]).includes('--bare');
  if (!values.every(isExact)) return undefined;
  return [...values.map(({ text }, at) => `${pointers[at]?.spelling}=${text}`), ...(isBare ? ['--bare'] : [])];
}

export function usesGitSettings(call: Call, given: Given): void {
  const use = call.program.toLowerCase() === 'git' ? useOf(given) : ANY_READING;
  if (call.shell.elsewhere || (use.subcommand === 'help' && given.reading.subcommand.length === 0)) return;
  const [folders, options] = [call.possibleFolders(), pointersIn(given)];
  const found = new Inspection(call);
  for (const folder of options ? (folders ?? []) : []) found.inspect(folder, options ?? [], use);
  const [hooks, settings] = [[...new Set(found.hooks)], [...new Set(found.settings)]];
  if (hooks.length > 0) call.runsProjectCode(`runs the hook ${listed(hooks)}`);
  if (settings.length > 0) call.runsProjectCode(`can run a program that this repository names in ${listed(settings)}`);
  if (!folders || !options || !found.isReadable)
    call.runsProjectCode('can run programs that the repository names, and its settings cannot be checked beforehand');
}
