// git can put a link anywhere in its working tree, but only one that is in a tree which the command draws on.

import { basename, resolve } from 'node:path';
import { folded } from '../../../core/file-names.ts';
import { names } from '../../../core/words.ts';
import { SHELL } from '../../../programs/facts.ts';
import { gitSync } from '../../../runner/git.ts';
import { type Effects, isChange, type ProgramCall } from '../../effects.ts';
import { exists } from '../../files/locate.ts';

const DRAWS_ON_NAMED_TREES = names('checkout switch restore reset merge cherry-pick revert rebase stash worktree');
const WRITES_NO_LINK = names('add branch clean commit config diff gc log reflog rm status tag');
const ALWAYS_DRAWN_ON = ['HEAD', 'ORIG_HEAD', 'refs/stash'];
const MOST_TREES = 8;

/** The last names of all links that this call could write. Undefined if that cannot be told. */
function linkNames({ args, folder: cwd }: Pick<ProgramCall, 'args' | 'folder'>): string[] | undefined {
  const [subcommand = '', ...rest] = args;
  if (subcommand === '-C') return linkNames({ args: args.slice(2), folder: cwd && resolve(cwd, args[1] ?? '') });
  if (WRITES_NO_LINK.includes(subcommand)) return [];
  if (!DRAWS_ON_NAMED_TREES.includes(subcommand) || cwd === undefined) return undefined;
  const isNewName = (index: number): boolean =>
    /^-\w*[bBcCm]$/.test(rest[index - 1] ?? '') ||
    (subcommand === 'stash' && index === 0) ||
    (subcommand === 'worktree' && rest.slice(0, index).filter((word) => !word.startsWith('-')).length < 2);
  const words = rest.filter((word, index) => !/^-./.test(word) && !isNewName(index));
  if (rest.some((word) => /^(--(source|track|continue|skip|recurse|onto|root|interactive|guess)|-[ist])/.test(word)))
    return undefined;
  // A rebase may stop at any of the commits that it replays.
  const range =
    subcommand === 'rebase' && !rest.includes('--abort')
      ? ['rev-list', `-n${MOST_TREES + 1}`, 'HEAD', ...words.slice(1), '--not', words[0] ?? '@{u}']
      : undefined;
  const replayed = range ? gitSync({ cwd }, range)?.split('\n').filter(Boolean) : [];
  if (!replayed || replayed.length > MOST_TREES) return undefined;
  // A revert takes the parent's files, and a stash keeps those that were untracked in its third parent.
  const revisions = [...words, ...replayed, ...ALWAYS_DRAWN_ON].flatMap((word) => [word, `${word}^`, `${word}^3`]);
  const answers = gitSync(
    { cwd },
    ['cat-file', '--batch-check'],
    revisions.map((one) => `${one}^{tree}\n`).join(''),
  )?.split('\n');
  const treeAt = (index: number): string | undefined => /^(\w+) tree \d+$/.exec(answers?.[index] ?? '')?.[1];
  const trees = new Set(revisions.flatMap((_, index) => treeAt(index) ?? []));
  if (trees.size > MOST_TREES || words.some((word, index) => !treeAt(index * 3) && !exists(`${cwd}/${word}`)))
    return undefined;
  const listings = [
    gitSync({ cwd }, ['ls-files', '-z', '--cached', '--stage', '--', ':/']),
    ...[...trees].map((tree) => gitSync({ cwd }, ['ls-tree', '-rz', '--full-tree', tree])),
  ];
  if (listings.includes(undefined)) return undefined;
  return [...listings.join('').matchAll(/(?:^|\0)120000 [^\t]*\t([^\0]*)/g)].map(([, path = '']) => basename(path));
}

/** Clears `divertible` where only git comes before, and none of its links has a name that lies on the effect's path. */
export function ruleOutGitLinks({ files, programs, complete }: Effects): void {
  const calls = programs.filter(({ program }) => program === 'git');
  if (!complete || calls.length === 0 || !files.some(({ divertible }) => divertible)) return;
  const found = calls.map(linkNames);
  if (found.includes(undefined)) return;
  const links = new Set(found.flat().map((name) => folded(name ?? '')));
  for (const file of files.filter(isChange)) {
    const { program, action, path = '', link = '', glob, throughLinks } = file;
    const hasLinkName = `${path}/${link}`.split('/').some((name) => links.has(folded(name)));
    if (glob === undefined && !throughLinks && !hasLinkName) file.divertible = false;
    // What another program copies, moves or links could be a link under any name.
    const mayBeLink = file.tree || file.from !== undefined || action === 'create' || action === 'write';
    if (program !== 'git' && program !== SHELL && action !== 'delete' && action !== 'move' && mayBeLink) return;
  }
}
