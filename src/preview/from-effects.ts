// The preview without a sandbox: the effects are played out, in order, on the names that are really there.

import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { childPath, native } from '../core/file-names.ts';
import { distinct } from '../core/lists.ts';
import { ancestors, isWithin } from '../core/paths.ts';
import { EDIT, type Effects, type FileEffect, isChange } from '../effects/effects.ts';
import type { World } from '../effects/world.ts';
import { SHELL } from '../programs/facts.ts';
import { type Obstacle, type Preview, type PreviewLimit, smallContent, type Uncertainty } from './preview.ts';
import { type VirtualFile, VirtualTree } from './virtual-tree.ts';

const MOST_LIMITS = 4;
const MOST_DIFFS = 50;

const allows = ({ origin }: VirtualFile, access: number): boolean =>
  origin === undefined ||
  attempt([...UNREACHABLE, 'ETXTBSY'], () => [accessSync(native(origin), access)]) !== undefined;

class Simulation {
  readonly tree = new VirtualTree();
  readonly limits: PreviewLimit[] = [];
  private readonly world: World;
  private diffs = 0;
  private program = '';

  constructor(world: World) {
    this.world = world;
  }

  private fails(path: string, obstacle: Obstacle): undefined {
    this.limits.push({ kind: 'will-fail', program: this.program, path, obstacle });
  }

  private unsure(kind: Uncertainty, path: string): void {
    this.limits.push({ kind, program: this.program, path });
  }

  /** Whether names can be added to a folder and taken from it. */
  private isOpen(path: string): boolean {
    const folder = this.tree.at(path);
    if (folder?.kind !== 'folder') this.fails(path, folder ? 'not-folder' : 'missing');
    else if ([path, ...ancestors(path)].some((place) => this.tree.at(place)?.isAltered)) {
      this.unsure('new-permissions', '');
      return true;
    } else if (allows(folder, constants.W_OK | constants.X_OK)) return true;
    else this.fails(path, 'read-only');
    return false;
  }

  private delete({ tree, lossless, link }: FileEffect, path: string): undefined {
    const thing = this.tree.at(path);
    if (!thing) return;
    if (thing.kind === 'folder' && !tree && !lossless) return;
    if (link !== undefined && !tree) return this.fails(link, 'link');
    if (thing.kind === 'folder' && !tree && !this.tree.isEmpty(thing)) return this.fails(path, 'not-empty');
    for (const [inner, folder] of this.tree.below(thing, path))
      if (folder.kind === 'folder' && !this.tree.isEmpty(folder)) this.isOpen(inner);
    // Through a link with a slash at its end, GNU's rm empties the folder, and BSD's removes it too.
    if (link !== undefined && process.platform === 'linux')
      for (const [name] of this.tree.inside(thing)) this.tree.put(childPath(path, name), undefined);
    else if (this.isOpen(dirname(path))) this.tree.put(path, undefined);
  }

  private move({ link }: FileEffect, from: string, { action }: FileEffect, to: string): undefined {
    const [thing, old] = [this.tree.at(from), this.tree.at(to)];
    if (!thing) return this.fails(from, 'missing');
    if (link !== undefined) return this.fails(link, 'link');
    if (from === to || (old && action === 'create')) return;
    if (isWithin(to, from)) return this.fails(from, 'into-itself');
    if (old && (old.kind === 'folder') !== (thing.kind === 'folder'))
      return this.fails(old.kind === 'folder' ? to : from, 'folder');
    if (old?.kind === 'folder' && !this.tree.isEmpty(old)) return this.fails(to, 'not-empty');
    const changesParent = thing.kind === 'folder' && dirname(from) !== dirname(to);
    if ([dirname(from), dirname(to), ...(changesParent ? [from] : [])].every((folder) => this.isOpen(folder)))
      this.tree.put(to, this.tree.take(from));
  }

  private contentOf(source: VirtualFile): Buffer | undefined {
    if (source.kind !== 'file' || this.diffs++ >= MOST_DIFFS) return undefined;
    return source.isWritten || !source.origin ? source.content : smallContent(source.origin);
  }

  /** Gives a path new content, and makes it if it is missing. */
  private fill(path: string, like: VirtualFile, content: Buffer | undefined): void {
    const old = this.tree.at(path);
    const bytes = content?.length ?? like.bytes;
    if (old?.kind === 'folder') this.fails(path, 'folder');
    else if (old?.kind === 'file' && like.kind === 'file') {
      if (!allows(old, constants.W_OK) || old.isAltered) this.unsure('may-not-write', path);
      Object.assign(old, { isWritten: true, content, bytes });
    } else if (this.isOpen(dirname(path))) this.tree.put(path, { kind: like.kind, bytes, content });
  }

  private copy({ action, tree, link }: FileEffect, from: string, to: string): undefined {
    this.noteLink(link);
    const source = this.tree.at(from);
    if (!source) return this.fails(from, 'missing');
    if (source.kind === 'folder' && !tree) return this.fails(from, 'folder');
    if (isWithin(to, from)) return this.fails(from, 'into-itself');
    for (const [path, thing] of this.tree.below(source, to)) {
      const old = this.tree.at(path);
      if (thing.kind !== 'link' && !allows(thing, constants.R_OK))
        this.fails(from + path.slice(to.length), 'unreadable');
      else if (old?.kind === 'link' && thing.kind !== 'link') this.unsure('writes-through-link', path);
      else if (thing.kind !== 'folder' && !(old && action === 'create')) this.fill(path, thing, this.contentOf(thing));
      else if (!old) this.fill(path, thing, undefined);
      else if (thing.kind === 'folder' && old.kind !== 'folder') return this.fails(path, 'not-folder');
    }
  }

  private write({ action, becomes, existing, folder, link }: FileEffect, path: string): void {
    const old = this.tree.at(path);
    this.noteLink(link);
    if (old ? action === 'create' : existing) return;
    const printed = becomes && this.diffs++ < MOST_DIFFS ? this.world.replay?.(becomes) : undefined;
    const content = printed === undefined ? undefined : Buffer.from(native(printed));
    if (
      old &&
      content &&
      action === 'edit' &&
      !old.isWritten &&
      old.origin &&
      smallContent(old.origin)?.equals(content)
    )
      return;
    for (const above of folder ? ancestors(path).reverse() : [])
      if (!this.tree.at(above)) this.fill(above, { kind: 'folder', bytes: 0 }, undefined);
    this.fill(path, { kind: folder ? 'folder' : 'file', bytes: old?.bytes ?? 0 }, content);
  }

  private alter({ tree }: FileEffect, path: string): void {
    const top = this.tree.at(path);
    if (top) top.isAltered = true;
    for (const [, thing] of top && tree ? this.tree.below(top, path) : []) thing.isAltered ||= thing.kind !== 'link';
  }

  private noteLinksIn(top: string): void {
    const thing = this.tree.at(top);
    for (const [path, { kind }] of thing ? this.tree.below(thing, top) : [])
      if (kind === 'link') this.unsure('takes-link-target', path);
  }

  private noteLink(link: string | undefined): void {
    if (link !== undefined && this.program !== SHELL && this.program !== EDIT) this.unsure('link', link);
  }

  play(effect: FileEffect, path: string, previous: FileEffect | undefined): void {
    const { action, from } = effect;
    this.program = effect.program;
    if (effect.dereferences) this.noteLinksIn(from ?? path);
    if (action === 'delete') this.delete(effect, path);
    else if (action === 'alter') this.alter(effect, path);
    else if (from !== undefined && previous?.action === 'move') this.move(previous, from, effect, path);
    else if (from !== undefined) this.copy(effect, from, path);
    else if (action !== 'move') this.write(effect, path);
  }
}

/** `effects` must have been worked out with `world.replay`, so that globs and searches are real names. */
export function previewFromEffects(effects: Effects, world: World): Preview {
  const simulation = new Simulation(world);
  const limits: PreviewLimit[] = effects.complete ? [] : [{ kind: 'not-understood' }];
  const changes = effects.files.filter((file) => isChange(file) && !file.elsewhere && !file.supposing);
  for (const { action, supposing, program, shown } of effects.complete ? [] : effects.files)
    if (supposing && action === 'delete') limits.push({ kind: 'may-delete', program, shown, supposing });
  for (const [index, effect] of changes.entries()) {
    const { path, glob, partial, action, program } = effect;
    if (path === undefined) continue;
    if (glob === undefined && !partial) simulation.play(effect, path, changes[index - 1]);
    else {
      const shown = glob === undefined || glob.includes('**') ? undefined : effect.shown;
      limits.push({ kind: 'unknown-matches', program, action, path, shown });
    }
  }
  if (effects.conditional) limits.push({ kind: 'conditional' });
  if (simulation.tree.cutShort) limits.push({ kind: 'too-many-files' });
  return {
    kind: 'effects',
    gitSummary: effects.gitSummary,
    items: simulation.tree.items(),
    incomplete: distinct([...limits, ...simulation.limits]).slice(0, MOST_LIMITS),
  };
}
