// What became of branches, tags and stashes, in git's own terms.
import { count, inQuotes } from '../core/words.ts';
import { commandLine } from '../effects/shell/quote.ts';
import { gitCommand } from '../runner/git.ts';
import { type ReferenceChange, type Rewritten, referenceChanges } from '../store/git/references.ts';
import { replayer } from './replay.ts';

const MOST_TOLD = 8;
const KINDS: Record<string, string> = { heads: 'The branch', tags: 'The tag', remotes: 'The remote branch' };

const short = (value: string): string =>
  value.startsWith('ref: ') ? value.replace('ref: refs/heads/', '') : value.slice(0, 7);

function stashSummary([was, is]: [string, string]): string[] {
  const [old, now] = [was, is].map((log) =>
    log
      .split('\n')
      .filter(Boolean)
      .map((line) => line.replace(/^\S+ (\S+) [^\t]*/, '$1')),
  ) as [string[], string[]];
  const tell = (lines: string[], others: string[], verb: string): string[] => {
    const messages = lines.filter((line) => !others.includes(line)).map((line) => line.replace(/^[^\t]*\t?/, ''));
    return messages.length > 0
      ? [`The stash ${verb} ${count(messages.length, 'entry', 'entries')}: ${inQuotes(messages)}.`]
      : [];
  };
  return [...tell(old, now, 'loses'), ...tell(now, old, 'gains')];
}

function newsOf({ data, name, sides }: ReferenceChange, replay: ReturnType<typeof replayer>): string[] {
  const [was, is] = sides;
  if (name === 'stash') return stashSummary(sides);
  if (name === 'HEAD') return was && is ? [`HEAD goes from ${short(was)} to ${short(is)}.`] : [];
  const subject = name.replace(/^(\w+)\//, (_, kind) => `${KINDS[kind]} `);
  if (!was || !is)
    return [was ? `${subject} is deleted. It was at ${short(was)}.` : `${subject} is made, at ${short(is)}.`];
  // A commit that only a rehearsal or the store has is unknown to git, and is then named by its id alone.
  const between = (verb: string, range: string): string[] => {
    const words = gitCommand(['log', '--format=%s', '--end-of-options', range, '--'], undefined, [`--git-dir=${data}`]);
    const log = words && replay(commandLine(words));
    const subjects = log?.split('\n').filter(Boolean) ?? [];
    return subjects.length > 0
      ? [`${subject} ${verb} ${count(subjects.length, 'commit')}: ${inQuotes(subjects)}.`]
      : [];
  };
  const told = [...between('loses', `${is}..${was}`), ...between('gains', `${was}..${is}`)];
  return told.length > 0 ? told : [`${subject} goes from ${short(was)} to ${short(is)}.`];
}

export function gitSummaryIn(files: readonly Rewritten[]): string[] {
  const changes = referenceChanges(files);
  const replay = replayer('/');
  const rest =
    changes.length > MOST_TOLD ? [`There are ${count(changes.length - MOST_TOLD, 'more such change')}.`] : [];
  return [...changes.slice(0, MOST_TOLD).flatMap((change) => newsOf(change, replay)), ...rest];
}
