// What a command does to each file that it changes, which decides the cheapest way to keep that file.

import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { folded, native } from '../../core/file-names.ts';
import { ancestors } from '../../core/paths.ts';
import { type Effects, type FileEffect, isChange } from '../../effects/effects.ts';
import { refusesLinks } from '../../programs/compressors.ts';
import { scriptText } from './guessed-roots.ts';

/** How many of the command's effects do each thing to it. */
export interface OperationCounts {
  /** Takes its name away, and leaves the file itself as it is. */
  unlinks: number;
  /** Changes its mode, owner or times. */
  alters: number;
  /** May write into it, or would refuse it if it had another link, as gzip does. */
  writes: number;
  replaces: number;
  /** Of `unlinks` and `replaces`, those that fall on it for certain, and not just somewhere in its folder. */
  sureRemovals: number;
}

type Placed = FileEffect & { path: string };

/** Those commands of git's take a file with a new ctime for a changed one. */
const READS_LINK_COUNT_OR_CTIME =
  /\s-(links|cmin|ctime|cnewer|newer(c\w|\wc))\s|nlink\b(?<!unlink)|st_ctime|getctime|\bstat\s.*%[hlzZc]|\bgit\s.*\b(am|apply|read-tree|diff-(index|files))\b/;

const NONE: OperationCounts = { unlinks: 0, alters: 0, writes: 0, replaces: 0, sureRemovals: 0 };

function sum(operations: (OperationCounts | undefined)[]): OperationCounts {
  const total = { ...NONE };
  for (const counts of operations)
    if (counts)
      for (const operation of Object.keys(NONE) as (keyof OperationCounts)[]) total[operation] += counts[operation];
  return total;
}

export const totalOf = ({ unlinks, alters, writes, replaces }: OperationCounts): number =>
  unlinks + alters + writes + replaces;

function operationOf({ action, manner, lossless }: FileEffect): keyof OperationCounts {
  if (lossless) return 'writes';
  return manner ?? (action === 'delete' || action === 'move' ? 'unlinks' : action === 'alter' ? 'alters' : 'writes');
}

/** The volume that holds `path`, or would hold it. */
export function volumeOf(path: string): number | undefined {
  for (const place of [path, ...ancestors(path)]) {
    const stats = attempt(UNREACHABLE, () => statSync(native(place), { throwIfNoEntry: false }));
    if (stats) return stats.dev;
  }
  return undefined;
}

/** Operations by path. Names are folded, so that two spellings of one file meet. */
class CountsByPath {
  private readonly exact = new Map<string, OperationCounts>();
  private readonly trees = new Map<string, OperationCounts>();
  private readonly inside = new Map<string, OperationCounts>();

  add(path: string, isTree: boolean, counts: OperationCounts): void {
    const key = folded(path);
    const into = (map: Map<string, OperationCounts>, place: string): unknown =>
      map.set(place, sum([map.get(place), counts]));
    into(isTree ? this.trees : this.exact, key);
    for (const folder of ancestors(key)) into(this.inside, folder);
  }

  at(path: string): OperationCounts {
    const key = folded(path);
    return sum([this.exact.get(key), ...[key, ...ancestors(key)].map((place) => this.trees.get(place))]);
  }

  atOrInside(path: string): OperationCounts {
    return sum([this.at(path), this.inside.get(folded(path))]);
  }
}

export class FileOperations {
  /** Where each thing goes that is renamed on its volume, and that nothing else in the command touches. */
  readonly carried = new Map<string, string>();
  private readonly byPath = new CountsByPath();
  /** The command does nothing to files but what is counted here. */
  readonly isKnown: boolean;
  readonly hasSureRemovals: boolean = false;
  /** It runs gzip or its like, which refuse a file that has another link. */
  readonly compresses: boolean;
  private readonly effects: Effects;
  private notices: boolean | undefined;

  constructor(effects: Effects) {
    this.isKnown = effects.complete && !effects.files.some(({ divertible }) => divertible);
    this.effects = effects;
    this.compresses = effects.programs.some(({ program }) => refusesLinks(program));
    const changes = effects.files.filter(
      (file): file is Placed =>
        file.path !== undefined && !file.elsewhere && (isChange(file) || file.lossless === true),
    );
    const moves: [Placed, Placed][] = [];
    // Last first, so that what later steps do at a new name counts for the old one too.
    for (const [index, effect] of [...changes.entries()].reverse()) {
      const source = changes[index - 1];
      const isTree = Boolean(effect.tree) || effect.glob !== undefined;
      if (source?.action === 'move' && effect.from === source.path) {
        moves.push([source, effect]);
        this.byPath.add(source.path, true, this.byPath.atOrInside(effect.path));
      }
      const operation = operationOf(effect);
      const isSure = (operation === 'unlinks' || operation === 'replaces') && !effect.partial && !effect.supposing;
      this.hasSureRemovals ||= isSure;
      for (const path of [effect.path, effect.otherwise, effect.link])
        if (path !== undefined)
          this.byPath.add(path, isTree, { ...NONE, [operation]: 1, sureRemovals: Number(isSure) });
    }
    const isAlone = ({ path, glob, partial, link, otherwise, supposing }: Placed): boolean =>
      !(glob ?? partial ?? link ?? otherwise ?? supposing) && totalOf(this.byPath.atOrInside(path)) === 1;
    for (const [source, target] of this.isKnown ? moves : [])
      if (isAlone(source) && isAlone(target) && volumeOf(dirname(source.path)) === volumeOf(dirname(target.path)))
        this.carried.set(source.path, target.path);
  }

  at(path: string): OperationCounts {
    return this.byPath.at(path);
  }

  /** A link leads to this place, so whatever the command does through links may happen there. */
  addLinkTarget(path: string): void {
    for (const effect of this.effects.files.filter((file) => file.throughLinks || file.glob?.includes('**')))
      if (isChange(effect)) this.byPath.add(path, true, { ...NONE, [operationOf(effect)]: 1 });
  }

  /** Whether a further hard link to a file could change what the command does. */
  get noticesLinks(): boolean {
    const { programs, supposedPrograms, scripts, complete } = this.effects;
    if (this.notices !== undefined) return this.notices;
    const calls = [...programs, ...supposedPrograms].map(({ program, args }) => `${program} ${args.join(' ')}`);
    const text = [...calls, ...scripts.map(scriptText)].join('\n');
    // What known programs compress is counted as written to, and so gets no link anyway.
    this.notices =
      READS_LINK_COUNT_OR_CTIME.test(text) || (!complete && [...new Set(text.match(/\w+/g))].some(refusesLinks));
    return this.notices;
  }
}
