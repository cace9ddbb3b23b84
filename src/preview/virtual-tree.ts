// The files as a command would leave them, kept in memory on top of those that are really there.
import { basename, dirname } from 'node:path';
import { childPath, childrenOf, statOf } from '../core/file-names.ts';
import { type Item, MOST_ITEMS, smallContent } from './preview.ts';

const TIME_MS = 1500;

export interface VirtualFile {
  kind: 'folder' | 'link' | 'file';
  bytes: number;
  /** Where it is today. A thing that the command makes has none. */
  origin?: string | undefined;
  /** Its content has been written to. */
  isWritten?: boolean;
  /** Its mode, owner or times have been set. */
  isAltered?: boolean;
  /** What it has been given to hold, where that is small and known. */
  content?: Buffer | undefined;
  /** The names that have been looked at or changed. Undefined stands for one that is not there. */
  children?: Map<string, VirtualFile | undefined>;
}

function fromDisk(origin: string): VirtualFile | undefined {
  const stats = statOf(origin);
  const kind = stats?.isDirectory() ? 'folder' : stats?.isSymbolicLink() ? 'link' : 'file';
  return stats && { kind, bytes: stats.isFile() ? stats.size : 0, origin };
}

const itemOf = (status: Item['status'], path: string, { kind, bytes }: VirtualFile): Item => ({
  status,
  path,
  folder: kind === 'folder',
  bytes,
});

/** All paths are physical. */
export class VirtualTree {
  cutShort = false;
  private readonly root: VirtualFile = { kind: 'folder', bytes: 0, origin: '/' };
  private readonly deleted = new Map<string, Item>();
  private readonly deadline = Date.now() + TIME_MS;
  private visited = 0;

  private child(folder: VirtualFile | undefined, name: string): VirtualFile | undefined {
    if (folder?.kind !== 'folder') return undefined;
    folder.children ??= new Map();
    if (!folder.children.has(name))
      folder.children.set(name, folder.origin === undefined ? undefined : fromDisk(childPath(folder.origin, name)));
    return folder.children.get(name);
  }

  at(path: string): VirtualFile | undefined {
    const names = path.split('/').filter(Boolean);
    return names.reduce((folder: VirtualFile | undefined, name) => this.child(folder, name), this.root);
  }

  *inside(folder: VirtualFile): Generator<[name: string, thing: VirtualFile]> {
    const onDisk = folder.kind === 'folder' && folder.origin ? childrenOf(folder.origin) : [];
    for (const name of new Set([...onDisk, ...(folder.children?.keys() ?? [])])) {
      this.cutShort ||= ++this.visited > MOST_ITEMS * 2 || Date.now() > this.deadline;
      if (this.cutShort) return;
      const thing = this.child(folder, name);
      if (thing) yield [name, thing];
    }
  }

  isEmpty(folder: VirtualFile): boolean {
    return this.inside(folder).next().done === true;
  }

  /** The thing and all below it, parents first. */
  *below(thing: VirtualFile, path: string): Generator<[path: string, thing: VirtualFile]> {
    yield [path, thing];
    for (const [name, inner] of this.inside(thing)) yield* this.below(inner, childPath(path, name));
  }

  /** Takes the thing out, to be put somewhere else. */
  take(path: string): VirtualFile | undefined {
    const thing = this.at(path);
    this.at(dirname(path))?.children?.set(basename(path), undefined);
    return thing;
  }

  /** Whatever was there is lost. */
  put(path: string, thing: VirtualFile | undefined): void {
    const old = this.take(path);
    for (const [, lost] of old ? this.below(old, path) : [])
      if (lost.origin) this.deleted.set(lost.origin, itemOf('deleted', lost.origin, fromDisk(lost.origin) ?? lost));
    this.at(dirname(path))?.children?.set(basename(path), thing);
  }

  /** How all this differs from the disk. */
  items(): Item[] {
    const items: Item[] = [];
    const deleted = new Map(this.deleted);
    const withContents = (item: Item, { content }: VirtualFile): Item => {
      const old = content && (item.status === 'created' ? Buffer.alloc(0) : smallContent(item.path));
      return { ...item, contents: old && content && [old, content] };
    };
    const visit = (folder: VirtualFile, place: string): void => {
      for (const [name, thing] of folder.children ?? []) {
        if (!thing) continue;
        const [path, { origin }] = [childPath(place, name), thing];
        if (origin === undefined) {
          const isRemade = thing.kind !== 'folder' && deleted.get(path)?.folder === false && deleted.delete(path);
          items.push(withContents(itemOf(isRemade ? 'changed' : 'created', path, thing), thing));
        } else {
          if (folder.origin === undefined || origin !== childPath(folder.origin, name))
            items.push({ ...itemOf('moved', origin, thing), to: path });
          if (thing.isWritten || thing.isAltered) items.push(withContents(itemOf('changed', origin, thing), thing));
        }
        visit(thing, path);
      }
    };
    visit(this.root, '/');
    return [...deleted.values(), ...items];
  }
}
