import type { Cell, FileChange } from '../protocol.ts';
import { badge, el } from './dom.ts';

const OPEN_AT_FIRST = 8;

/** The stretch that differs from the other side is marked. */
function cells(cell: Cell, other: Cell, tone: string): HTMLElement[] {
  if (!cell) return [el('td', 'number blank'), el('td', 'blank')];
  const [text, theirs] = [cell[1], other?.[1] ?? ''];
  const shortest = Math.min(text.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < shortest && text[start] === theirs[start]) start++;
  while (end < shortest - start && text.at(-1 - end) === theirs.at(-1 - end)) end++;
  const parts =
    tone && start + end > 0
      ? [text.slice(0, start), el('mark', {}, text.slice(start, text.length - end)), text.slice(text.length - end)]
      : [text];
  return [el('td', `number ${tone}`, String(cell[0])), el('td', tone, ...parts)];
}

function table(hunks: FileChange['hunks']): HTMLElement {
  const bodies = hunks.map((rows) =>
    el(
      'tbody',
      {},
      ...rows.map(({ left, right, same }) =>
        el(
          'tr',
          same ? 'same' : '',
          ...cells(left, right, same ? '' : 'removed'),
          ...cells(right, left, same ? '' : 'added'),
        ),
      ),
    ),
  );
  return el(
    'table',
    'code diff',
    el('colgroup', {}, el('col', 'gutter'), el('col'), el('col', 'gutter'), el('col')),
    ...bodies,
  );
}

export function fileCard(
  { path, status, note, hunks, added, removed, isUndone }: FileChange,
  index: number = 0,
): HTMLElement {
  const heading = [
    badge(status),
    el('code', 'path', path),
    isUndone !== undefined && (isUndone ? badge('undone') : badge('not undone', 'partly undone')),
    note && el('span', 'muted', note),
    el(
      'span',
      {},
      added > 0 && el('span', 'plus', `+${added.toLocaleString()} `),
      removed > 0 && el('span', 'minus', `−${removed.toLocaleString()}`),
    ),
  ];
  if (hunks.length === 0) return el('div', 'file', el('div', 'heading', ...heading));
  const card = el('details', { className: 'file', open: index < OPEN_AT_FIRST }, el('summary', 'heading', ...heading));
  const draw = (): unknown => card.open && card.children.length === 1 && card.append(table(hunks));
  card.ontoggle = draw;
  draw();
  return card;
}
