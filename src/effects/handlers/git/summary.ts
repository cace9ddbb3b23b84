// What a git command would do to commits, branches, stashes and uncommitted changes, in words for the preview.
import { count, inQuotes, listed } from '../../../core/words.ts';
import type { Given } from '../../calls/arguments.ts';
import type { Call } from '../../calls/call.ts';
import { askGit, earlierGitWords } from './queries.ts';

type Ask = (...args: string[]) => string[] | undefined;
/** A loss of uncommitted changes is told even after some earlier steps. */
type Sentence = string | { loss: string } | false | undefined;
type Summariser = (ask: Ask, given: Given, operands: string[]) => Sentence[];

/** Earlier steps after which the uncommitted changes are still as they are now. */
const KEEPS_CHANGES = /^(fetch|branch|tag|status|log|diff|origin|-.*)$/;
const MOST_NAMED = 5;
const MOST_CHECKED = 20;

const branchOf = (ask: Ask): string => ask('symbolic-ref', '--short', 'HEAD')?.[0] ?? 'HEAD';
const isCommit = (ask: Ask, name: string): boolean =>
  ask('rev-parse', '--verify', '--end-of-options', `${name}^{commit}`) !== undefined;

function commits(ask: Ask, range: string[], say: (amount: string) => string): string | undefined {
  const found = ask('log', '--format=%s', ...range, '--');
  return found?.length ? `${say(count(found.length, 'commit'))}: ${inQuotes(found)}.` : undefined;
}

function changedFiles(ask: Ask, which: string[], say: (files: string) => string): string | undefined {
  // Without a fresh index, only the counts tell a change from a new time.
  const found = ask('diff', '--numstat', '--no-renames', '-z', ...which)?.flatMap(
    (line) => /^(?!0\t0\t)\S+\t\S+\t(.*)/s.exec(line)?.[1] ?? [],
  );
  return found?.length ? say(listed(found)) : undefined;
}

function lost(ask: Ask, which: string[]): Sentence {
  const loss = changedFiles(ask, which, (files) => `The uncommitted changes to ${files} are lost.`);
  return loss !== undefined && { loss };
}

/** One path that git does not track makes the whole command fail. */
function failure(ask: Ask, given: Given, paths: string[]): string | undefined {
  const isTracked = (names: string[]): boolean =>
    ask('ls-files', '--error-unmatch', '--cached', '--with-tree=HEAD', '--', ...names) !== undefined;
  if (paths.length === 0 || isTracked(paths) || !isCommit(ask, 'HEAD')) return undefined;
  const untracked = paths.slice(0, MOST_CHECKED).filter((path) => !isTracked([path]));
  // With no time left, every question fails.
  if (untracked.length === 0 || ask('rev-parse', '--git-dir') === undefined) return undefined;
  return `git ${given.reading.subcommand.join(' ')} will fail, because git does not track ${listed(untracked)}.`;
}

const stashesIn = (ask: Ask): string[] => ask('log', '--walk-reflogs', '--format=%gs', 'refs/stash', '--') ?? [];

function moved(ask: Ask, branch: string, to: string): string | undefined {
  return commits(ask, [`${to}..${branch}`], (amount) => `The branch ${branch} loses ${amount}`);
}

const switches: Summariser = (ask, given, operands) => {
  const [first = 'HEAD', ...paths] = operands;
  const made = given.value('BRANCH')?.text;
  if (!made && operands.length > 0 && (paths.length > 0 || !isCommit(ask, first)))
    return [lost(ask, isCommit(ask, first) ? ['HEAD', '--', ...paths] : ['--', ...operands])];
  return [
    made && (isCommit(ask, made) ? given.has('-B', '-C') && moved(ask, made, first) : `The branch ${made} is made.`),
    !made && operands.length > 0 && `It switches from ${branchOf(ask)} to ${first}.`,
    given.has('-f') && lost(ask, ['HEAD']),
  ];
};

const dropsStashes: Summariser = (ask, given, [which = '0']) => {
  const all = stashesIn(ask);
  const index = Number(/^(?:stash@\{)?(\d+)\}?$/.exec(which)?.[1]);
  const dropped = given.values('SUBCOMMAND').at(-1)?.text.endsWith('clear') ? all : all.slice(index, index + 1);
  return [dropped.length > 0 && `It drops ${count(dropped.length, 'stash', 'stashes')}: ${inQuotes(dropped)}.`];
};

const stashes: Summariser = (ask, given, operands) => {
  const paths = given.reading.subcommand.at(-1) === 'save' ? [] : operands;
  // With these, git does not mind a path that matches nothing.
  const fails = given.has('-u', '-a') ? undefined : failure(ask, given, paths);
  const stashed = fails
    ? undefined
    : changedFiles(
        ask,
        ['HEAD', '--', ...paths],
        (files) => `The uncommitted changes to ${files} go into a new stash.`,
      );
  const [newest] = stashed || given.has('-u', '-a') ? [] : stashesIn(ask);
  return [fails, stashed, newest && `No stash is made, so the newest one is still ${inQuotes([newest])}.`];
};

const unlessUntracked =
  (summarise: Summariser): Summariser =>
  (ask, given, paths) => {
    const fails = failure(ask, given, paths);
    return fails ? [fails] : summarise(ask, given, paths);
  };

const SUMMARISERS: Record<string, Summariser> = {
  reset: (ask, given, [target = 'HEAD', ...paths]) => [
    paths.length === 0 && isCommit(ask, target) && moved(ask, branchOf(ask), target),
    given.has('--hard') && lost(ask, ['HEAD']),
  ],
  checkout: switches,
  switch: switches,
  restore: (ask, given, paths) => [
    (given.has('-W') || !given.has('-S')) && lost(ask, [...(given.has('-S') ? ['HEAD'] : []), '--', ...paths]),
  ],
  rm: (ask, given, paths) => [given.has('-f') && !given.has('--cached') && lost(ask, ['HEAD', '--', ...paths])],
  branch: (ask, given, names) => {
    const [name = '', start = 'HEAD'] = names;
    if (!given.has('-d', '-D')) return [given.has('-f') && !given.has('-m', '-c') && moved(ask, name, start)];
    const others = [...names.map((gone) => `--exclude=${gone}`), '--branches', '--remotes', '--tags'];
    return names
      .slice(0, MOST_NAMED)
      .filter((gone) => isCommit(ask, gone))
      .map((gone) => {
        const alone = commits(
          ask,
          [gone, '--not', ...others],
          (amount) => `The branch ${gone} is deleted, with ${amount} that no other branch has`,
        );
        return alone
          ? given.has('-D', '-f') && alone
          : `The branch ${gone} is deleted. Its commits are on other branches.`;
      });
  },
  tag: (ask, given, names) =>
    names.slice(0, MOST_NAMED).map((name) => given.has('-d') && isCommit(ask, name) && `The tag ${name} is deleted.`),
  commit: unlessUntracked((ask, given, paths) => [
    given.has('--amend') && commits(ask, ['-1'], (amount) => `It replaces ${amount} on ${branchOf(ask)}`),
    !given.has('--dry-run') &&
      changedFiles(
        ask,
        [given.has('-a') || paths.length > 0 ? 'HEAD' : '--cached', '--', ...paths],
        (files) => `It commits ${files} to ${branchOf(ask)}.`,
      ),
  ]),
  merge: (ask, _, [other]) => [
    other && commits(ask, [`HEAD..${other}`], (amount) => `It brings ${amount} into ${branchOf(ask)}`),
  ],
  rebase: (ask, given, [upstream, branch = branchOf(ask)]) => [
    upstream &&
      ask('rev-list', '-1', `${branch}..${upstream}`)?.length !== 0 &&
      commits(ask, [`${upstream}..${branch}`], (amount) => `It rewrites ${amount} of ${branch}`),
    given.has('--abort') && lost(ask, ['HEAD']),
  ],
  stash: stashes,
  'stash push': stashes,
  'stash save': stashes,
  'stash drop': dropsStashes,
  'stash clear': dropsStashes,
};

/** git is asked as things are now, so nothing is said after a step that may have changed the answer. */
export function summariseGit(call: Call, given: Given, root: string): void {
  const summarise = SUMMARISERS[given.reading.texts('SUBCOMMAND').join(' ')];
  const earlier = call.collector.world.replay && !call.collector.supposition ? earlierGitWords(call, root) : undefined;
  if (!summarise || !earlier?.every((word) => KEEPS_CHANGES.test(word))) return;
  const news = summarise(
    (...args) => askGit(call, ...args),
    given,
    given.operands.map(({ text }) => text),
  );
  for (const sentence of news) {
    const text = typeof sentence === 'object' ? sentence.loss : earlier.length === 0 && sentence;
    if (text) call.collector.effects.gitSummary.push(text);
  }
}
