import { resolve } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { childPath, linkTarget, statOf } from '../../core/file-names.ts';
import { isOverlong, MOST_LINKS } from './locate.ts';

interface Node {
  kind: 'folder' | 'link' | 'file' | 'missing';
  target?: string | undefined;
  /** Where its content can be looked at today. */
  disk?: string;
  /** The folder that it was copied over, whose other names stay. */
  under?: Node | undefined;
  children?: Map<string, Node> | undefined;
}

function fromDisk(disk: string): Node {
  const stats = statOf(disk);
  if (stats?.isSymbolicLink()) return { kind: 'link', target: attempt(UNREACHABLE, () => linkTarget(disk)) };
  return { kind: !stats ? 'missing' : stats.isDirectory() ? 'folder' : 'file', disk };
}

const partsOf = (path: string): string[] => path.split('/').filter((name) => name !== '' && name !== '.');

export class PredictedFiles {
  /** Until then, the disk says the same, and faster. */
  hasChanges = false;
  private readonly root: Node = { kind: 'folder', disk: '/' };
  private readonly spend: (work: number) => void;

  constructor(spend: (work: number) => void) {
    this.spend = spend;
  }

  private child(folder: Node, name: string): Node {
    folder.children ??= new Map();
    const known = folder.children.get(name);
    if (known) return known;
    const own: Node =
      folder.kind === 'folder' && folder.disk ? fromDisk(childPath(folder.disk, name)) : { kind: 'missing' };
    const node = folder.under ? this.merged(own, this.child(folder.under, name)) : own;
    folder.children.set(name, node);
    return node;
  }

  /** A copy replaces a link only with another link: a file is written through it. */
  private merged(copy: Node, old: Node): Node {
    this.spend(0.05);
    if (copy.kind === 'folder' && old.kind === 'folder') return { ...copy, under: old };
    return old.kind === 'missing' || (copy.kind === 'link' && old.kind !== 'folder') ? copy : old;
  }

  private cloned(node: Node): Node {
    this.spend(0.05);
    const children = [...(node.children ?? [])].map(([name, child]): [string, Node] => [name, this.cloned(child)]);
    return { ...node, children: new Map(children), under: node.under && this.cloned(node.under) };
  }

  private at(path: string): Node {
    if (isOverlong(path)) return { kind: 'missing' };
    return partsOf(path).reduce((folder, name) => this.child(folder, name), this.root);
  }

  private put(path: string, node: Node): void {
    const cut = path.lastIndexOf('/');
    const folder = this.at(path.slice(0, cut));
    folder.children ??= new Map();
    folder.children.set(path.slice(cut + 1), node);
    this.hasChanges = true;
  }

  /** All but `resolve` take a path without links on the way. */
  kindOf(path: string): Node['kind'] {
    return this.at(path).kind;
  }

  /** The path without links, but for one at its end unless `follows`. */
  resolve(path: string, follows: boolean): string {
    if (isOverlong(path)) return resolve(path);
    const followsLast = follows || /\/\.?$/.test(path);
    const left = partsOf(path).reverse();
    const trail: { name: string; node: Node }[] = [];
    for (let links = 0, name = left.pop(); name !== undefined; name = left.pop()) {
      const node = name === '..' ? undefined : this.child(trail.at(-1)?.node ?? this.root, name);
      if (!node) trail.pop();
      else if (node.target === undefined || (left.length === 0 && !followsLast) || ++links > MOST_LINKS)
        trail.push({ name, node });
      else {
        if (node.target.startsWith('/')) trail.length = 0;
        left.push(...partsOf(node.target).reverse());
      }
    }
    return `/${trail.map(({ name }) => name).join('/')}`;
  }

  remove(path: string): void {
    this.put(path, { kind: 'missing' });
  }

  make(path: string, kind: 'folder' | 'file'): void {
    if (this.kindOf(path) === 'missing') this.put(path, { kind });
  }

  makeLink(path: string, target: string): void {
    this.put(path, { kind: 'link', target });
  }

  move(from: string, to: string): void {
    const node = this.at(from);
    if (node.kind === 'missing') return;
    this.remove(from);
    this.put(to, node);
  }

  copy(from: string, to: string): void {
    this.put(to, this.merged(this.cloned(this.at(from)), this.at(to)));
  }
}
