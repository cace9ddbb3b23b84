// Each key and its one meaning, for the panel under a command, the pickers and the chat. Esc cancels everywhere.
import type { Output } from './output.ts';

const MEANINGS = {
  y: 'yes',
  n: 'no',
  Y: 'yes to all',
  N: 'no to all',
  '+': 'always',
  /** It takes what is shown, such as a command into a line to edit, and agrees to nothing by itself. */
  enter: 'take',
  e: 'edit',
  o: 'runner-up',
  r: 'revise',
  s: 'steps',
  d: 'diff',
  '?': 'explain',
  m: 'model',
  a: 'stronger',
  b: 'sandbox',
  w: 'network',
  '!': 'no undo',
  c: 'copy',
  u: 'undo',
  '/': 'search',
  esc: 'cancel',
} as const;

export type KeyMeaning = (typeof MEANINGS)[keyof typeof MEANINGS];

/** What is on offer, each with the words for it here. One with no words works, but is not shown. */
export type Menu = Partial<Record<KeyMeaning, string | undefined>>;

/** `key` is a character, or "enter". */
export function meaningOf(key: string | undefined): KeyMeaning | undefined {
  return (MEANINGS as Record<string, KeyMeaning>)[key === '\r' ? 'enter' : (key ?? '')];
}

/** In the order of the table above. */
export function menuItems({ paint }: Output, menu: Menu): string[] {
  return Object.entries(MEANINGS).flatMap(([key, meaning]) =>
    menu[meaning] ? [`${paint.bold(key)} ${paint.dim(menu[meaning])}`] : [],
  );
}

export function menuRows(page: Output, menu: Menu): string[] {
  // No-break spaces keep a key beside its meaning when the row wraps.
  const items = menuItems(page, menu).map((item) => item.replaceAll(' ', '\u00a0'));
  return page.rows(items.join('  ')).map((row) => row.replaceAll('\u00a0', ' '));
}
