// The one place that knows pi-tui. Its editor, markdown and key reading are used; its renderer is not, because that
// clears the scrollback whenever the window changes size.
import {
  type AutocompleteItem,
  type AutocompleteProvider,
  Editor,
  fuzzyFilter,
  isKeyRelease,
  Markdown,
  ProcessTerminal,
  parseKey,
  setCapabilities,
  type TUI,
  truncateToWidth,
  visibleWidth,
} from '@mariozechner/pi-tui';
import type { ChalkInstance } from 'chalk';
import { readable } from '../terminal/text.ts';

export type { AutocompleteItem as Suggestion, Editor };
export { fuzzyFilter, ProcessTerminal as Keyboard };

// A link's address is shown, and never hidden behind its text.
setCapabilities({ images: null, trueColor: false, hyperlinks: false });

/** Such as "j", "enter" or "ctrl+c". Undefined for a paste, and for what a terminal sends that is no key. */
export function keyIn(data: string): string | undefined {
  return isKeyRelease(data) ? undefined : parseKey(data);
}

export function fitted(row: string, width: number): string {
  return visibleWidth(row) > width ? truncateToWidth(row, width, '…') : row;
}

export function markdownRows(text: string, width: number, paint: ChalkInstance): string[] {
  const { bold, dim, cyan, italic, strikethrough, underline } = paint;
  const theme = {
    heading: bold,
    link: underline,
    linkUrl: dim,
    code: cyan,
    codeBlock: cyan,
    codeBlockBorder: dim,
    quote: italic,
    quoteBorder: dim,
    hr: dim,
    listBullet: dim,
    bold,
    italic,
    strikethrough,
    underline,
  };
  return new Markdown(readable(text), 2, 0, theme).render(width).map((row) => row.replace(/ +$/, ''));
}

/** `suggest` gets the word before the cursor, and whether it starts the message. */
export function createEditor(
  paint: ChalkInstance,
  redraw: () => void,
  suggest: (word: string, isFirst: boolean) => AutocompleteItem[],
): Editor {
  const host = {
    requestRender: redraw,
    terminal: {
      get rows() {
        return process.stdout.rows || 24;
      },
    },
  };
  const { dim, cyan } = paint;
  const selectList = { selectedPrefix: cyan, selectedText: cyan, description: dim, scrollInfo: dim, noMatch: dim };
  const editor = new Editor(
    host as unknown as TUI,
    { borderColor: dim, selectList },
    { paddingX: 2, autocompleteMaxVisible: 8 },
  );
  const provider: AutocompleteProvider = {
    async getSuggestions(lines, row, column) {
      const before = (lines[row] ?? '').slice(0, column);
      const prefix = /\S*$/.exec(before)?.[0] ?? '';
      const items = suggest(prefix, row === 0 && prefix === before);
      return items.length > 0 ? { items, prefix } : null;
    },
    applyCompletion(lines, row, column, { value }) {
      const line = lines[row] ?? '';
      const before = `${line.slice(0, column).replace(/\S*$/, '')}${value} `;
      return { lines: lines.with(row, before + line.slice(column)), cursorLine: row, cursorCol: before.length };
    },
  };
  editor.setAutocompleteProvider(provider);
  return editor;
}
