// One file, as it is on disk now, or in an editor.
import type { Highlighted, Source } from '../protocol.ts';
import { button, type Child, el, fault, fill, note } from './dom.ts';
import { api, following } from './server.ts';
import { Status } from './status.ts';
import { Stored } from './storage.ts';

interface Loaded {
  path: string;
  source: Source;
  lines: Highlighted;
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
  private readonly heading = el('div', 'heading');
  private readonly status = new Status();
  private readonly warning = el('div');
  private readonly body = el('div');
  private readonly editor = el('textarea', { className: 'code editor', spellcheck: false, hidden: true });
  readonly root = el(
    'article',
    { className: 'detail viewer', tabIndex: 0, ariaLabel: 'File' },
    ...[this.heading, this.status.root, this.warning, this.body, this.editor],
  );
  readonly refresh: () => Promise<void>;
  private readonly chosen = new Stored('file', { path: '', isEditing: false });
  /** Unsaved text by path, with the version that it was typed over. Only a save or Discard removes one. */
  private readonly drafts = new Stored<[string, Source][]>('drafts', []);
  private readonly showVersions: (path: string) => void;
  private readonly onDrafts: (paths: string[]) => void;
  private loaded: Loaded | undefined;
  private failure: Error | undefined;
  private saves: Promise<void> = Promise.resolve();
  private isSaving = false;

  constructor(showVersions: (path: string) => void, onDrafts: (paths: string[]) => void) {
    [this.showVersions, this.onDrafts] = [showVersions, onDrafts];
    const take = (loaded: Loaded | undefined, failure?: Error): void => {
      [this.loaded, this.failure] = [loaded, failure];
      this.draw();
    };
    this.refresh = following(
      () => this.load(),
      take,
      (error) => take(undefined, error),
    );
    this.editor.oninput = () => {
      const { source, draft = source, editor } = this;
      this.status.tell();
      if (draft)
        this.setDraft(
          this.path,
          editor.value === source?.text && !this.isSaving ? undefined : { ...draft, text: editor.value },
        );
    };
    this.root.onkeydown = (event) => {
      if (event.key.toLowerCase() !== 's' || !(event.ctrlKey || event.metaKey) || this.editor.hidden) return;
      event.preventDefault();
      this.save();
    };
    addEventListener('beforeunload', (event) => this.drafts.value.length > 0 && event.preventDefault());
    this.status.setSubject(this.path);
    onDrafts(this.drafts.value.map(([path]) => path));
  }

  get path(): string {
    return this.chosen.value.path;
  }

  private get source(): Source | undefined {
    return this.loaded?.path === this.path ? this.loaded.source : undefined;
  }

  private get draft(): Source | undefined {
    return this.draftOf(this.path);
  }

  open(path: string): void {
    if (!this.status.setSubject(path)) return;
    this.chosen.value = { path, isEditing: this.draftOf(path) !== undefined };
    this.root.scrollTop = 0;
    this.draw();
  }

  private draftOf(path: string): Source | undefined {
    return this.drafts.value.find(([other]) => other === path)?.[1];
  }

  private setDraft(path: string, draft: Source | undefined): void {
    const isNews = !draft !== !this.draftOf(path);
    const others = this.drafts.value.filter(([other]) => other !== path);
    this.drafts.value = draft ? [...others, [path, draft]] : others;
    if (isNews) this.onDrafts(this.drafts.value.map(([other]) => other));
  }

  private async load(): Promise<Loaded | undefined> {
    const { path, loaded } = this;
    if (!path) return undefined;
    const source = await api<Source>('source', { path });
    if (loaded?.path === path && loaded.source.version === source.version) return loaded;
    return { path, source, lines: await api<Highlighted>('file', { path }) };
  }

  private setEditing(isEditing: boolean): void {
    this.chosen.value = { path: this.path, isEditing };
    this.status.tell();
    this.draw();
    if (isEditing) this.editor.focus();
  }

  private buttons(isEditing: boolean): Child[] {
    const text = (this.draft ?? this.source)?.text;
    if (isEditing)
      return [button('Save', () => this.save(), 'primary'), button('Close', () => this.setEditing(false), '', 'edit')];
    return [
      text !== undefined &&
        (text.length <= LONGEST_EDITED || this.draft
          ? button('Edit', () => this.setEditing(true), '', 'edit')
          : el('span', 'muted', 'It is too large to edit here.')),
      button('Versions', () => this.showVersions(this.path)),
    ];
  }

  private draftNote(isEditing: boolean): Child {
    const { draft, source, path } = this;
    const isStale = draft && source && draft.version !== source.version;
    if (!draft || this.isSaving || (isEditing && !isStale)) return undefined;
    const discard = (): void => {
      this.setDraft(path, undefined);
      this.setEditing(isEditing);
    };
    const text = isStale
      ? 'This file has changed on disk since you began, so your text cannot be saved. Copy what you need of it. '
      : 'Your unsaved text is kept, and Edit goes on with it. ';
    return note('warning', text, button('Discard my text', discard));
  }

  private draw(): void {
    const { path, source, editor, failure } = this;
    if (!path) return void fill(this.body, el('p', 'empty', 'Pick a file.'));
    if (!this.isSaving && this.draft?.text === source?.text) this.setDraft(path, undefined);
    // With nothing unsaved, the editor follows the disk as the viewer does.
    const text = (this.draft ?? source)?.text;
    const isEditing = this.chosen.value.isEditing && text !== undefined;
    if (text !== undefined && text !== editor.value) {
      editor.value = text;
      editor.setSelectionRange(0, 0);
    }
    if (!isEditing && document.activeElement === editor) this.root.focus();
    Object.assign(editor, { hidden: !isEditing, ariaLabel: `The text of ${path}` });
    fill(this.heading, el('code', 'path', path), el('div', 'actions', ...this.buttons(isEditing)));
    fill(this.warning, failure && fault(failure), this.draftNote(isEditing));
    fill(this.body, !isEditing && source && el('div', 'file', table(this.loaded?.lines ?? [])));
  }

  /** A second save waits for the first, whose version it needs. */
  private save(): void {
    const { path } = this;
    const settle = async (): Promise<void> => {
      await this.refresh();
      this.isSaving = false;
      this.draw();
    };
    this.saves = this.saves.then(async () => {
      const draft = this.draftOf(path);
      if (draft) await this.status.act(() => this.write(path, draft), settle);
      else if (!this.status.root.firstChild) this.status.tell(note('muted', 'You have changed nothing.'));
      // What was typed meanwhile is not saved.
      if (draft && path === this.path && this.draft && this.draft.text !== draft.text) this.status.tell();
    });
  }

  private async write(path: string, draft: Source): Promise<Child[]> {
    this.isSaving = true;
    const { run, version } = await api<Source & { run?: string }>('source', {}, { path, ...draft });
    const { text } = this.draftOf(path) ?? draft;
    this.setDraft(path, path === this.path || text !== draft.text ? { text, version } : undefined);
    return [
      run
        ? note('success', 'Saved. ', this.status.undoButton('Undo this save', run, this.refresh))
        : note('warning', 'Saved. Drift kept no copy, so this cannot be undone.'),
    ];
  }
}
