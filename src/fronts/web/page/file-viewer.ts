// One file, as it is on disk now, or in an editor.
import type { Highlighted, Source } from '../protocol.ts';
import { button, type Child, el, fault, fill, note } from './dom.ts';
import { api, following } from './server.ts';

interface Draft {
  from: Source;
  editor: HTMLTextAreaElement;
}

const LONGEST_EDITED = 300_000;

function table(lines: Highlighted): HTMLElement {
  const rows = lines.map((pieces, index) =>
    el(
      'tr',
      {},
      el('td', 'number', String(index + 1)),
      el('td', {}, ...pieces.map(([kind, text]) => (kind ? el('span', `is-${kind}`, text) : text))),
    ),
  );
  return el('table', 'code', el('colgroup', {}, el('col', 'gutter'), el('col')), el('tbody', {}, ...rows));
}

export class FileViewer {
  readonly root = el(
    'article',
    { className: 'detail', tabIndex: 0, ariaLabel: 'File' },
    el('p', 'empty', 'Pick a file.'),
  );
  path = '';
  readonly refresh: () => Promise<void>;
  private readonly status = el('div', { role: 'status' });
  /** What has been typed is kept while another file is looked at. */
  private readonly drafts = new Map<string, Draft>();
  private highlighted: { version: string; path: string; lines: Highlighted } | undefined;

  constructor() {
    this.refresh = following(
      () => this.load(),
      (state) => state && this.draw(state.path, state.source),
      (error) => (this.drafts.has(this.path) ? this.drawDraft(this.path, fault(error)) : fill(this.root, fault(error))),
    );
    addEventListener('beforeunload', (event) => {
      if ([...this.drafts.values()].some(({ from, editor }) => editor.value !== from.text)) event.preventDefault();
    });
  }

  open(path: string): void {
    if (path !== this.path) fill(this.status);
    this.path = path;
  }

  private async load(): Promise<{ path: string; source: Source; isEdited: boolean } | undefined> {
    const { path, highlighted } = this;
    if (!path) return undefined;
    const source = await api<Source>('source', { path });
    if (highlighted?.path !== path || highlighted.version !== source.version)
      this.highlighted = { path, version: source.version, lines: await api<Highlighted>('file', { path }) };
    return { path, source, isEdited: this.drafts.has(path) };
  }

  private frame(path: string, actions: Child[], ...body: Child[]): void {
    const focused = this.root.contains(document.activeElement);
    fill(
      this.root,
      this.status,
      el('div', 'file', el('div', 'heading', el('code', 'path', path), el('div', 'actions', ...actions)), ...body),
    );
    if (focused) this.root.querySelector<HTMLElement>(this.drafts.has(path) ? 'textarea' : '.heading button')?.focus();
  }

  private draw(path: string, source: Source): void {
    const draft = this.drafts.get(path);
    // With nothing unsaved, the editor follows the disk as the viewer does.
    if (draft && draft.editor.value === draft.from.text && draft.from.version !== source.version)
      [draft.from, draft.editor.value] = [source, source.text];
    const isStale = draft && draft.from.version !== source.version;
    const edit = (): Promise<void> => {
      const editor = el('textarea', {
        className: 'code editor',
        value: source.text,
        spellcheck: false,
        ariaLabel: `The text of ${path}`,
      });
      editor.setSelectionRange(0, 0);
      editor.onkeydown = (event) => {
        if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        void this.save(path);
      };
      this.drafts.set(path, { from: source, editor });
      fill(this.status);
      return this.refresh().then(() => editor.focus());
    };
    if (draft)
      this.drawDraft(
        path,
        isStale &&
          note(
            'warning',
            'This file has changed on disk since you began. Copy your text, press Close, and edit the new one.',
          ),
      );
    else
      this.frame(
        path,
        [
          source.text.length <= LONGEST_EDITED
            ? button('Edit', edit)
            : el('span', 'muted', 'It is too large to edit here.'),
        ],
        table(this.highlighted?.lines ?? []),
      );
  }

  private drawDraft(path: string, warning: Child): void {
    const cancel = (): Promise<void> => {
      this.drafts.delete(path);
      fill(this.status);
      return this.refresh();
    };
    this.frame(
      path,
      [button('Save', () => this.save(path), 'primary'), button('Close', cancel)],
      warning,
      this.drafts.get(path)?.editor,
    );
  }

  private async save(path: string): Promise<void> {
    const draft = this.drafts.get(path);
    if (!draft) return;
    const undo = (id: string): Promise<unknown> =>
      api<{ conflicts: string[] }>('undo', {}, { id })
        .then(
          ({ conflicts: [conflict] }) =>
            conflict ? note('fault', `The save was not undone. ${conflict}.`) : note('success', 'The save is undone.'),
          fault,
        )
        .then((outcome) => fill(this.status, outcome) && this.refresh());
    try {
      const { run, version, text } = await api<Source & { run?: string }>(
        'source',
        {},
        { path, text: draft.editor.value, version: draft.from.version },
      );
      const without =
        version === draft.from.version
          ? 'Nothing had changed.'
          : 'Saved. Drift kept no copy, so this cannot be undone.';
      draft.from = { text, version };
      fill(
        this.status,
        run
          ? note(
              'success',
              'Saved. ',
              button('Undo this save', () => undo(run)),
            )
          : note('warning', without),
      );
    } catch (error) {
      fill(this.status, fault(error));
    }
    await this.refresh();
  }
}
