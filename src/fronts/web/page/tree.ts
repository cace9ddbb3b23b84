// The project's files as a tree, with the keys of WAI-ARIA's tree pattern. It is one stop for Tab.
import type { FolderEntry } from '../protocol.ts';
import { el, fault, fill } from './dom.ts';
import { api, following } from './server.ts';
import { Stored } from './storage.ts';

interface Item {
  path: string;
  parent: string;
  label: string;
  level: number;
  /** `more` lists the next entries of a large folder, and `note` says why a folder has none. */
  kind: 'file' | 'folder' | 'more' | 'note';
}

const PAGE = 1000;
/** Letters that follow each other this closely spell one name. */
const TYPING_MS = 700;

export class FileTree {
  readonly root = el('div', { className: 'runs tree', role: 'tree', ariaLabel: 'Files', tabIndex: -1 });
  readonly refresh: () => Promise<void>;
  /** The open folders, each with the number of entries that it lists. */
  private readonly opened = new Stored<[string, number][]>('folders', [['', PAGE]]);
  private readonly onOpen: (path: string) => void;
  private items: Item[] = [];
  private active = '';
  private typed = { text: '', at: 0 };

  constructor(selected: () => string, onOpen: (path: string) => void) {
    this.onOpen = onOpen;
    this.refresh = following(
      async () => ({ items: await this.itemsIn('', 1), current: selected() }),
      ({ items, current }) => {
        this.items = items;
        fill(this.root, ...items.map((item) => this.nodeFor(item, current)));
        this.activate((items.find(({ path }) => path === (this.active || current)) ?? items[0])?.path ?? '');
      },
      (error) => fill(this.root, fault(error)),
    );
    this.root.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !this.take(event.key)) return;
      event.preventDefault();
      event.stopPropagation();
    };
  }

  private limitOf(folder: string): number | undefined {
    return this.opened.value.find(([path]) => path === folder)?.[1];
  }

  private async itemsIn(parent: string, level: number): Promise<Item[]> {
    const limit = this.limitOf(parent);
    if (!limit) return [];
    const extra = (kind: Item['kind'], label: string): Item => ({ path: `${parent}/`, parent, label, level, kind });
    const entries = await api<FolderEntry[]>('folder', { path: parent, limit: String(limit + 1) }).catch(
      (error: Error) => (parent ? error.message : Promise.reject(error)),
    );
    if (typeof entries === 'string') return [extra('note', entries)];
    const each = entries.slice(0, limit).map(async ({ name, isFolder }): Promise<Item[]> => {
      const path = parent ? `${parent}/${name}` : name;
      const own: Item = { path, parent, label: name, level, kind: isFolder ? 'folder' : 'file' };
      return [own, ...(isFolder ? await this.itemsIn(path, level + 1) : [])];
    });
    const more = extra('more', `These are the first ${limit.toLocaleString()} entries. Show more`);
    return [...(await Promise.all(each)).flat(), ...(entries.length > limit ? [more] : [])];
  }

  private nodeFor(item: Item, current: string): HTMLElement {
    const { path, label, level, kind } = item;
    const node = el(
      'div',
      {
        ...{
          id: `file-${path}`,
          className: kind === 'more' || kind === 'note' ? 'muted' : '',
          role: 'treeitem',
          tabIndex: -1,
        },
        ...{ ariaLevel: String(level), ariaSelected: String(path === current) },
        ariaExpanded: kind === 'folder' ? String(this.limitOf(path) !== undefined) : null,
        onfocus: () => this.activate(path),
        onclick: () => this.press(item),
      },
      label,
    );
    node.style.setProperty('--level', String(level));
    return node;
  }

  private activate(path: string): void {
    document.getElementById(`file-${this.active}`)?.setAttribute('tabindex', '-1');
    this.active = path;
    document.getElementById(`file-${path}`)?.setAttribute('tabindex', '0');
  }

  private list(folder: string, limit: number | undefined): void {
    const others = this.opened.value.filter(([path]) => path !== folder);
    this.opened.value = limit ? [...others, [folder, limit]] : others;
    void this.refresh();
  }

  private press(item: Item): void {
    const { path, parent, kind } = item;
    if (kind === 'file') this.onOpen(path);
    if (kind === 'folder') this.list(path, this.limitOf(path) ? undefined : PAGE);
    if (kind !== 'more') return;
    this.focus(this.items[this.items.indexOf(item) - 1]);
    this.list(parent, (this.limitOf(parent) ?? 0) + PAGE);
  }

  private focus(item: Item | undefined): void {
    document.getElementById(`file-${item?.path}`)?.focus();
  }

  private take(key: string): boolean {
    const { items } = this;
    const at = items.findIndex(({ path }) => path === this.active);
    const item = items[at];
    if (!item) return false;
    const isOpen = item.kind === 'folder' && this.limitOf(item.path) !== undefined;
    const moves: Record<string, number> = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: items.length - 1 };
    if (key in moves) this.focus(items[moves[key] ?? at]);
    else if (key === 'Enter' || key === ' ') this.press(item);
    else if (key === 'ArrowRight' && isOpen) this.focus(items.find(({ parent }) => parent === item.path));
    else if (key === 'ArrowRight') item.kind === 'folder' && this.press(item);
    else if (key === 'ArrowLeft' && isOpen) this.press(item);
    else if (key === 'ArrowLeft') this.focus(items.find(({ path }) => path === item.parent));
    // Digits switch between the views.
    else if (/^\D$/u.test(key)) this.typeAhead(key.toLowerCase(), at);
    else return false;
    return true;
  }

  private typeAhead(letter: string, at: number): void {
    const goesOn = Date.now() - this.typed.at < TYPING_MS && this.typed.text !== letter;
    const text = (goesOn ? this.typed.text : '') + letter;
    this.typed = { text, at: Date.now() };
    const from = goesOn ? at : at + 1;
    const turned = [...this.items.slice(from), ...this.items.slice(0, from)];
    this.focus(turned.find(({ label }) => label.toLowerCase().startsWith(text)));
  }
}
