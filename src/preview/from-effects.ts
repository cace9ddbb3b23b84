// The preview without a sandbox: the effects are played out, in order, on the names that are really there.
import { dirname } from 'node:path';
import { ancestors, shortPath } from '../core/paths.ts';
import { type Effects, type FileEffect, isChange } from '../effects/effects.ts';
import type { World } from '../effects/world.ts';
import { childrenOf, type Item, MOST_ITEMS, type Preview, smallContent, statOf, treeOf } from './preview.ts';

const TIME_MS = 1500;
const MOST_DOUBTS = 4;
const MOST_DIFFS = 50;

class Simulation {
  /** By the path that a thing had before the command, or has after it if it is new. */
  readonly items = new Map<string, Item>();
  /** What makes the list unsure. */
  readonly doubts = new Set<string>();
  cutShort = false;
  /** The items that have been moved, by where they are now. */
  private readonly arrivals = new Map<string, Item>();
  private readonly deadline = Date.now() + TIME_MS;
  private readonly world: World;

  constructor(world: World) {
    this.world = world;
  }

  private *below(path: string, tree: boolean | undefined): Generator<Omit<Item, 'fate'>> {
    for (const found of treeOf(path)) {
      this.cutShort ||= this.items.size > MOST_ITEMS || Date.now() > this.deadline;
      if (this.cutShort) return;
      yield found;
      if (!tree) return;
    }
  }

  private hasLeft(path: string): boolean {
    return [path, ...ancestors(path)].some((place) => /^(moved|deleted)$/.test(this.items.get(place)?.fate ?? ''));
  }

  private loseArrival(path: string): void {
    const arrival = this.arrivals.get(path);
    if (!arrival) return;
    this.arrivals.delete(path);
    for (const found of this.below(arrival.path, true)) this.items.set(found.path, { ...found, fate: 'deleted' });
  }

  delete({ tree, lossless }: FileEffect, path: string): void {
    this.loseArrival(path);
    if (this.items.get(path)?.fate === 'created') this.items.delete(path);
    if (statOf(path)?.isDirectory() && !tree && !lossless && !this.items.has(path)) return;
    for (const found of this.below(path, tree)) {
      if (this.items.get(found.path)?.fate !== 'moved') this.items.set(found.path, { ...found, fate: 'deleted' });
    }
  }

  move(from: string, to: string): void {
    const [source] = this.below(from, false);
    const item =
      this.arrivals.get(from) ?? (source && !this.hasLeft(from) ? { ...source, fate: 'moved' as const } : undefined);
    if (!item || from === to) return;
    this.arrivals.delete(from);
    this.loseArrival(to);
    const [replaced] = this.below(to, false);
    if (replaced && !replaced.folder && !this.hasLeft(to)) this.items.set(to, { ...replaced, fate: 'deleted' });
    item.to = to;
    this.items.set(item.path, item);
    this.arrivals.set(to, item);
  }

  write(effect: FileEffect, path: string, like?: Omit<Item, 'fate'>): void {
    const stats = statOf(path);
    if (this.arrivals.has(path) || (stats && (effect.action === 'create' || (stats.isDirectory() && like)))) return;
    const wanted = effect.becomes && this.items.size < MOST_DIFFS ? this.world.replay?.(effect.becomes) : undefined;
    const content =
      wanted === undefined
        ? like && this.items.size < MOST_DIFFS
          ? smallContent(like.path)
          : undefined
        : Buffer.from(wanted);
    const old = content && !this.items.has(path) ? smallContent(path) : undefined;
    if (stats && content && old?.equals(content) && effect.action === 'edit') return;
    const folder = like?.folder ?? stats?.isDirectory() ?? effect.folder === true;
    this.items.set(path, {
      fate: stats ? 'changed' : 'created',
      path,
      folder,
      bytes: content?.length ?? like?.bytes ?? stats?.size ?? 0,
      contents: old && content && [old, content],
    });
    if (!effect.folder) return;
    for (const above of ancestors(path))
      if (!statOf(above)) this.items.set(above, { fate: 'created', path: above, folder: true, bytes: 0 });
  }

  /** Why the effect would fail, or cannot be followed. */
  private obstacleTo(
    { action, from, tree, lossless, program, shown, folder }: FileEffect,
    path: string,
    previous: FileEffect | undefined,
  ): string | undefined {
    const isMade = (place: string): boolean => this.items.get(place)?.fate === 'created' || this.arrivals.has(place);
    const isThere = (place: string): boolean => isMade(place) || (statOf(place) !== undefined && !this.hasLeft(place));
    const isFolder = (place: string): boolean => statOf(place)?.isDirectory() === true && !this.hasLeft(place);
    const places = from === undefined ? [path] : [path, from];
    const buildsOn =
      places.some((place) => ancestors(place).some((folder) => this.arrivals.has(folder))) ||
      (from !== undefined && this.items.get(from)?.fate === 'created');
    if (buildsOn) return `${program} then works on what an earlier step made or moved.`;
    const fails = `${program} looks set to fail:`;
    if (action === 'delete')
      return lossless && !tree && childrenOf(path).some((name) => isThere(`${path}/${name}`))
        ? `${fails} ${shown} is not empty.`
        : undefined;
    if (action === 'move' || action === 'alter') return undefined;
    if (from !== undefined && !isThere(from)) return `${fails} ${shortPath(from, this.world)} is not there.`;
    if (
      from !== undefined &&
      isFolder(from) &&
      (!tree || (isThere(path) && !isFolder(path) && previous?.action === 'move'))
    )
      return `${fails} ${shortPath(from, this.world)} is a folder.`;
    return folder || isThere(dirname(path)) ? undefined : `${fails} there is no folder for ${shown}.`;
  }

  play(effect: FileEffect, path: string, previous: FileEffect | undefined): void {
    const { action, from, tree } = effect;
    const obstacle = this.obstacleTo(effect, path, previous);
    if (obstacle) return void this.doubts.add(obstacle);
    if (action === 'create' && statOf(path)) return;
    if (action === 'delete') this.delete(effect, path);
    else if (action === 'alter')
      for (const found of this.below(path, tree))
        this.items.set(found.path, this.items.get(found.path) ?? { ...found, fate: 'changed' });
    else if (from !== undefined && previous?.action === 'move') this.move(from, path);
    else if (from !== undefined && statOf(from))
      for (const found of this.below(from, tree)) this.write(effect, path + found.path.slice(from.length), found);
    else if (action !== 'move' && (action !== 'edit' || !effect.existing || statOf(path))) this.write(effect, path);
  }
}

/** `effects` must have been worked out with `world.replay`, so that globs and searches are real names. */
export function previewFromEffects(effects: Effects, world: World): Preview {
  const simulation = new Simulation(world);
  const incomplete = new Set(effects.complete ? [] : ['Its effects are not fully known.']);
  const changes = effects.files.filter((file) => isChange(file) && !file.elsewhere && !file.supposing);
  for (const { action, supposing, program, shown } of effects.complete ? [] : effects.files)
    if (supposing && action === 'delete') incomplete.add(`${supposing}: ${program} deletes ${shown}.`);
  for (const [index, effect] of changes.entries()) {
    const { path, glob, partial, action, program } = effect;
    if (path === undefined) continue;
    if (glob === undefined && !partial) simulation.play(effect, path, changes[index - 1]);
    else {
      const verb = action === 'delete' ? 'deletes' : action === 'move' ? 'moves' : 'writes';
      const where = glob === undefined || glob.includes('**') ? `files in ${shortPath(path, world)}` : effect.shown;
      incomplete.add(
        `${program} ${verb} ${where === 'files in .' ? 'files in this folder' : where}; which ones is known only when it runs.`,
      );
    }
  }
  if (effects.conditional) incomplete.add('Some of this depends on a test that it makes as it runs.');
  if (simulation.cutShort) incomplete.add('There are more files than could be counted in time.');
  return {
    kind: 'effects',
    gitNews: effects.gitNews,
    items: [...simulation.items.values()],
    incomplete: [...incomplete, ...simulation.doubts].slice(0, MOST_DOUBTS),
  };
}
