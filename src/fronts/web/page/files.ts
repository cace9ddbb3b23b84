import type { FolderEntry, Highlighted } from '../protocol.ts';
import { api, type Child, el, latest, type View } from './dom.ts';

export function filesView(): View {
  const tree = el('nav', { className: 'runs tree', ariaLabel: 'Files' });
  const viewer = el('article', 'detail', el('p', 'empty', 'Pick a file.'));
  const [drawTree, drawViewer] = [latest(tree), latest(viewer)];

  function show(path: string, entry: HTMLElement): Promise<void> {
    for (const other of tree.querySelectorAll('button')) other.ariaCurrent = String(other === entry);
    return drawViewer(async () => {
      const rows = (await api<Highlighted>('file', { path })).map((pieces, index) =>
        el(
          'tr',
          {},
          el('td', 'number', String(index + 1)),
          el('td', {}, ...pieces.map(([kind, text]) => (kind ? el('span', `is-${kind}`, text) : text))),
        ),
      );
      const table = el('table', 'code', el('colgroup', {}, el('col', 'gutter'), el('col')), el('tbody', {}, ...rows));
      return [el('div', 'file', el('div', 'heading', el('code', 'path', path)), table)];
    });
  }

  async function entriesOf(folder: string): Promise<Child[]> {
    return (await api<FolderEntry[]>('folder', { path: folder })).map(({ name, isFolder }) => {
      const path = folder ? `${folder}/${name}` : name;
      if (!isFolder) {
        const entry: HTMLElement = el('button', { type: 'button', onclick: () => show(path, entry) }, name);
        return entry;
      }
      const inner = el('div');
      const draw = latest(inner);
      const branch: HTMLDetailsElement = el(
        'details',
        { ontoggle: () => branch.open && draw(() => entriesOf(path)) },
        el('summary', {}, name),
        inner,
      );
      return branch;
    });
  }

  return {
    root: el('section', 'split', el('aside', {}, tree), viewer),
    // Folders that are open stay so, and read themselves again when they are opened anew.
    refresh: () => void (tree.querySelector('[open], [aria-current=true]') ?? drawTree(() => entriesOf(''))),
  };
}
