// Read-only questions to git, for the preview and for undo's scope.
import { isWithin } from '../../../core/paths.ts';
import { gitCommand } from '../../../runner/git.ts';
import type { Given } from '../../calls/arguments.ts';
import type { Call } from '../../calls/call.ts';
import { isChange } from '../../effects.ts';
import { commandLine, quote } from '../../shell/quote.ts';
import { isExact, literal } from '../../shell/value.ts';
import { isPartialClone, settingsAt } from './settings.ts';

const END = '/end of the answer/';
const MOST_FOLDERS_SPARED = 30;
const RECENT_COMMITS = 100;

/** The output of shell text in the call's folder, or undefined if it failed or cannot be run now. */
function answerTo({ shell: { cwd, elsewhere, cwdUncertain }, collector }: Call, script: string): string | undefined {
  if (!cwd || elsewhere || cwdUncertain) return undefined;
  const output = collector.world.replay?.(
    `set -o pipefail; export LC_ALL=C; cd ${quote(cwd)} && ${script} && printf ${quote(END)}`,
  );
  return output?.endsWith(END) ? output.slice(0, -END.length) : undefined;
}

/** Shell text that asks git, in the call's folder. `args` start with the subcommand. */
export function gitLine(call: Call, args: readonly string[], options: readonly string[] = []): string | undefined {
  const { cwd } = call.shell;
  const words = gitCommand(args, () => (cwd === undefined ? undefined : settingsAt(call, cwd)), options);
  return words && commandLine(words);
}

/** The lines that git prints, or its records if it is given -z. */
export function askGit(call: Call, ...args: string[]): string[] | undefined {
  // Left to itself, `git diff` writes a fresh index.
  const line = gitLine(call, args, ['-c', 'core.quotePath=false', '-c', 'diff.autoRefreshIndex=false']);
  return (line && answerTo(call, line))?.split(args.includes('-z') ? '\0' : '\n').filter(Boolean);
}

/** The words of the git commands that came earlier. Undefined if something else has changed the repository. */
export function earlierGitWords({ collector: { effects }, args }: Call, root: string): string[] | undefined {
  const isTouched = effects.files.some(
    (file) =>
      isChange(file) &&
      file.program !== 'git' &&
      (!file.path || isWithin(file.path, root) || isWithin(root, file.path)),
  );
  if (isTouched || !effects.complete || !args.every(isExact)) return undefined;
  return effects.programs
    .filter(({ program }) => program === 'git')
    .slice(0, -1)
    .flatMap((earlier) => earlier.args);
}

/**
 * Untracked folders, such as node_modules, that a command on tracked files cannot reach: no branch, recent commit or
 * revision that it names has anything there. `takesUntracked` leaves only the ignored ones.
 */
export function sparedFolders(call: Call, given: Given, tree: string, takesUntracked: boolean): string[] {
  const earlier = earlierGitWords(call, tree);
  const adds = earlier?.some((word) => word === 'add' || word === 'stage');
  // An earlier step may have changed what is ignored, or have added what is.
  if (
    !earlier ||
    // Drift's own calls fetch nothing, so there they cannot tell what a commit holds.
    isPartialClone(settingsAt(call, tree)) ||
    (takesUntracked && earlier.length > 0) ||
    (adds && earlier.some((word) => /^-\w*f|^--force|^(checkout|switch|reset|restore|rm)$/.test(word)))
  )
    return [];
  const which = takesUntracked || adds ? ['--ignored', '--exclude-standard'] : [];
  const named = given.operands.flatMap((operand) => call.pathOf(operand) ?? []).filter((path) => path !== tree);
  const atTop = call.within(literal(tree));
  const folders = (askGit(atTop, 'ls-files', '-z', '--others', '--directory', ...which) ?? [])
    .filter((name) => name.endsWith('/') && !name.includes('\n'))
    .map((name) => name.slice(0, -1))
    .filter((name) => !named.some((path) => isWithin(`${tree}/${name}`, path) || isWithin(path, `${tree}/${name}`)))
    .slice(0, MOST_FOLDERS_SPARED);
  if (folders.length === 0) return [];
  const revisions = [
    ...(askGit(call, 'rev-list', '--no-walk', '--all', `--max-count=${RECENT_COMMITS}`) ?? []),
    ...(askGit(call, 'rev-list', '--all', '--reflog', `--max-count=${RECENT_COMMITS}`) ?? []),
    ...given.operands.map(({ text }) => text).filter((text) => !/[\s:]/.test(text)),
  ];
  // A file in the place of a folder above it would remove it too.
  const placesOf = (name: string): string[] =>
    name.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'));
  const places = [...new Set(folders.flatMap(placesOf))];
  const lookups = `for r in ${commandLine([...new Set(revisions)])}; do for p in ${commandLine(places)}; do printf '%s:%s\\n' "$r" "$p"; done; done`;
  const typeOfEach = gitLine(atTop, ['cat-file', '--batch-check=%(objecttype)']);
  const types = (typeOfEach && answerTo(atTop, `${lookups} | ${typeOfEach}`))?.split('\n');
  const found = new Set(types?.map((type, index) => `${type} ${places[index % places.length]}`));
  const isUnreached = (name: string): boolean =>
    !found.has(`tree ${name}`) &&
    placesOf(name).every((place) => !found.has(`blob ${place}`) && !found.has(`commit ${place}`));
  return types ? folders.filter(isUnreached).map((name) => `${tree}/${name}`) : [];
}

/** What `git clean` would remove, from the call's folder. */
export function cleanedPaths(call: Call, given: Given, tree: string): string[] | undefined {
  if (earlierGitWords(call, tree)?.length !== 0 || given.has('-i', '-c')) return undefined;
  const { words } = call;
  const [start, end = words.length] = [words.indexOf('clean'), given.reading.separator];
  const lines = askGit(call, ...words.slice(start, end), '--dry-run', '--no-quiet', ...words.slice(end));
  const paths = lines
    ?.filter((line) => !line.startsWith('Would skip'))
    .map((line) => /^Would remove ([^"].*?)\/?$/s.exec(line)?.[1] ?? '');
  return paths?.every((path) => path !== '' && path !== '.') ? paths : undefined;
}
