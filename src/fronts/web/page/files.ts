import type { FolderEntry } from '../protocol.ts';
import { type Child, el, fault, fill, redraw, type View } from './dom.ts';
import { FileViewer } from './file-viewer.ts';
import { api, following } from './server.ts';

export function filesView(): View {
  const tree = el('nav', { className: 'runs tree', ariaLabel: 'Files' });
  const viewer = new FileViewer();
  const opened = new Set(['']);

  function rowsOf(folder: string, listings: Record<string, FolderEntry[] | string>): Child[] {
    const entries = listings[folder] ?? [];
    if (typeof entries === 'string') return [el('p', 'muted', entries)];
    return entries.map(({ name, isFolder }) => {
      const path = folder ? `${folder}/${name}` : name;
      const onclick = (): void => {
        if (!isFolder) viewer.open(path);
        else if (!opened.delete(path)) opened.add(path);
        void refresh();
      };
      const state = isFolder
        ? { ariaExpanded: String(opened.has(path)) }
        : { ariaCurrent: String(path === viewer.path) };
      const entry = el('button', { type: 'button', id: `file-${path}`, onclick, ...state }, name);
      return isFolder
        ? el('div', {}, entry, opened.has(path) && el('div', 'branch', ...rowsOf(path, listings)))
        : entry;
    });
  }

  const listing = async (path: string): Promise<[string, FolderEntry[] | string]> => [
    path,
    await api<FolderEntry[]>('folder', { path }).catch((error: Error) =>
      path ? error.message : Promise.reject(error),
    ),
  ];
  const drawTree = following(
    async () => ({ current: viewer.path, listings: Object.fromEntries(await Promise.all([...opened].map(listing))) }),
    ({ listings }) => redraw(tree, ...rowsOf('', listings)),
    (error) => fill(tree, fault(error)),
  );
  const refresh = (): Promise<unknown> => Promise.all([drawTree(), viewer.refresh()]);
  return { root: el('section', 'split', el('aside', {}, tree), viewer.root), refresh };
}
