import { button, el, fill, type View } from './dom.ts';
import { FileViewer } from './file-viewer.ts';
import { FileTree } from './tree.ts';

export function filesView(showVersions: (path: string) => void): View {
  const unsaved = el('div', { className: 'actions unsaved', tabIndex: -1 });
  const open = (path: string): void => {
    viewer.open(path);
    void refresh();
  };
  // A file that has been deleted is not in the tree, and what was typed for it must stay within reach.
  const viewer = new FileViewer(showVersions, (paths) =>
    fill(unsaved, ...paths.map((path) => button(`Unsaved: ${path}`, () => open(path)))),
  );
  const tree = new FileTree(() => viewer.path, open);
  const refresh = (): Promise<unknown> => Promise.all([tree.refresh(), viewer.refresh()]);
  return { root: el('section', 'split files', el('aside', {}, tree.root, unsaved), viewer.root), refresh };
}
