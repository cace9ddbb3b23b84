// What a command does to each file that it changes, which decides the cheapest way to keep that file.
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { orUndefined } from '../../core/errors.ts';
import { folded, native } from '../../core/file-names.ts';
import { ancestors } from '../../core/paths.ts';
import { type Effects, type FileEffect, isChange } from '../../effects/effects.ts';

/** How many of the command's effects do each thing to it. */
export interface Fate {
  /** Takes its name away, and leaves the file itself as it is. */
  unlinks: number;
  /** Changes its mode, owner or times. */
  alters: number;
  /** May write into it, or would refuse it if it had another link, as gzip does. */
  writes: number;
  replaces: number;
}

type Placed = FileEffect & { path: string };

const NONE: Fate = { unlinks: 0, alters: 0, writes: 0, replaces: 0 };

function sum(fates: (Fate | undefined)[]): Fate {
  const total = { ...NONE };
  for (const fate of fates) if (fate) for (const deed of Object.keys(NONE) as (keyof Fate)[]) total[deed] += fate[deed];
  return total;
}

export const deedsIn = ({ unlinks, alters, writes, replaces }: Fate): number => unlinks + alters + writes + replaces;

function deedOf({ action, manner, lossless }: FileEffect): keyof Fate {
  if (lossless) return 'writes';
  return manner ?? (action === 'delete' || action === 'move' ? 'unlinks' : action === 'alter' ? 'alters' : 'writes');
}

/** The volume that holds `path`, or would hold it. */
export function volumeOf(path: string): number | undefined {
  for (const place of [path, ...ancestors(path)]) {
    const stats = orUndefined(() => statSync(native(place), { throwIfNoEntry: false }));
    if (stats) return stats.dev;
  }
  return undefined;
}

/** Deeds by path. Names are folded, so that two spellings of one file meet. */
class Tally {
  private readonly exact = new Map<string, Fate>();
  private readonly trees = new Map<string, Fate>();
  private readonly inside = new Map<string, Fate>();

  add(path: string, isTree: boolean, fate: Fate): void {
    const key = folded(path);
    const into = (map: Map<string, Fate>, place: string): unknown => map.set(place, sum([map.get(place), fate]));
    into(isTree ? this.trees : this.exact, key);
    for (const folder of ancestors(key)) into(this.inside, folder);
  }

  at(path: string): Fate {
    const key = folded(path);
    return sum([this.exact.get(key), ...[key, ...ancestors(key)].map((place) => this.trees.get(place))]);
  }

  atOrInside(path: string): Fate {
    return sum([this.at(path), this.inside.get(folded(path))]);
  }
}

export class Fates {
  /** Where each thing goes that is renamed on its volume, and that nothing else in the command touches. */
  readonly carried = new Map<string, string>();
  private readonly tally = new Tally();
  readonly isKnown: boolean;

  constructor(effects: Effects) {
    this.isKnown = effects.complete && !effects.files.some(({ divertible }) => divertible);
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
        this.tally.add(source.path, true, this.tally.atOrInside(effect.path));
      }
      for (const path of [effect.path, effect.otherwise, effect.link])
        if (path !== undefined) this.tally.add(path, isTree, { ...NONE, [deedOf(effect)]: 1 });
    }
    const isAlone = ({ path, glob, partial, link, otherwise, supposing }: Placed): boolean =>
      !(glob ?? partial ?? link ?? otherwise ?? supposing) && deedsIn(this.tally.atOrInside(path)) === 1;
    for (const [source, target] of this.isKnown ? moves : [])
      if (isAlone(source) && isAlone(target) && volumeOf(dirname(source.path)) === volumeOf(dirname(target.path)))
        this.carried.set(source.path, target.path);
  }

  /** Where the effects are not fully known, anything may be written to. */
  of(path: string): Fate {
    return sum([this.tally.at(path), this.isKnown ? NONE : { ...NONE, writes: 1 }]);
  }
}
