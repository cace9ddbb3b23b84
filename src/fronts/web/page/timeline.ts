import type { TimelineRow } from '../protocol.ts';
import { button, type Child, el, fault, fill, type View } from './dom.ts';
import { badges, callsOf, dayOf, RunDetail, timeOf, turnTitle } from './run-detail.ts';
import { api, following } from './server.ts';
import { Stored, storedText } from './storage.ts';

const PAGE = 100;
const KEYS = { '/': 'search', 'j k': 'move', u: 'undo', r: 'redo', b: 'go back' };

const opens = ({ calls = [] }: TimelineRow): boolean => calls.length > 1;

export function timelineView(): View {
  const search = el('input', {
    type: 'search',
    placeholder: 'Search prompts, commands and file names',
    ariaLabel: 'Search',
  });
  storedText('search', search);
  const list = el('div', { className: 'runs', tabIndex: -1 });
  const detail = new RunDetail(() => refresh());
  /** The chosen run stays chosen when newer ones arrive, so a key never meets another than the one that was seen. */
  const chosen = new Stored('run', '');
  const opened = new Set<string>();
  let rows: TimelineRow[] = [];
  let limit = PAGE;

  const visibleRows = (): TimelineRow[] =>
    rows.flatMap((row) => [row, ...(opened.has(row.key) ? (row.calls ?? []) : [])]);
  const nodeOf = (key: string | undefined): HTMLElement | null => document.getElementById(`run-${key}`);
  const turnWith = (key: string): TimelineRow | undefined =>
    rows.find(({ calls }) => calls?.some((call) => call.key === key));

  /** The list and the pane both follow the one key. */
  function choose(key: string): Promise<void> {
    const row = visibleRows().find((other) => other.key === key) ?? turnWith(key) ?? rows[0];
    chosen.value = row?.key ?? key;
    const current = nodeOf(row?.key);
    for (const node of list.querySelectorAll('.run'))
      Object.assign(node, { ariaCurrent: String(node === current), tabIndex: node === current ? 0 : -1 });
    return detail.show(row);
  }

  function setOpen({ key }: TimelineRow, isOpen: boolean): void {
    if (isOpen) opened.add(key);
    else opened.delete(key);
    draw();
    nodeOf(key)?.focus();
    void choose(key);
  }

  function rowNode(row: TimelineRow, isInTurn: boolean): HTMLElement {
    const { key, calls, query, command } = row;
    const about = calls
      ? callsOf(row)
      : query && query !== command
        ? query
        : [row.folder, row.by].filter(Boolean).join(', ');
    return el(
      'button',
      {
        type: 'button',
        id: `run-${key}`,
        className: `run ${row.undo.replaceAll(' ', '-')}`,
        ariaExpanded: opens(row) ? String(opened.has(key)) : null,
        onfocus: () => choose(key),
        onclick: () => (opens(row) ? setOpen(row, !opened.has(key)) : choose(key)),
      },
      calls ? el('span', 'query title', turnTitle(row)) : el('code', 'title', command),
      el('span', 'meta', el('time', {}, timeOf(row)), el('span', 'query', !isInTurn && about), ...badges(row)),
    );
  }

  function draw(): void {
    const headingOf = (row: TimelineRow | undefined): string | undefined =>
      row && (row.executed ? dayOf(row) : 'Proposed, and never run');
    const nodes = rows.flatMap((row, index): Child[] => [
      headingOf(row) !== headingOf(rows[index - 1]) && el('h3', 'day', headingOf(row)),
      rowNode(row, false),
      opened.has(row.key) &&
        el(
          'div',
          { className: 'turn', role: 'group', ariaLabel: callsOf(row) },
          ...(row.calls ?? []).map((call) => rowNode(call, true)),
        ),
    ]);
    const showMore = async (): Promise<void> => {
      const last = rows.findLast(({ executed }) => executed);
      limit += PAGE;
      await refresh();
      nodeOf(rows[rows.findIndex(({ key }) => key === last?.key) + 1]?.key)?.focus();
    };
    const calls = rows.reduce((sum, row) => sum + (row.calls?.length ?? 1), 0);
    fill(
      list,
      ...nodes,
      rows.length === 0 && el('p', 'empty', search.value.trim() ? 'No run matches that.' : 'Nothing has been run yet.'),
      calls >= limit && button('Show older runs', showMore),
    );
  }

  const load = following(
    async () => ({
      wanted: [search.value, limit],
      found: await api<TimelineRow[]>('timeline', { search: search.value, limit: String(limit) }),
    }),
    ({ found }) => {
      rows = found;
      draw();
    },
    (error) => {
      rows = [];
      fill(list, fault(error));
    },
  );
  const refresh = (): Promise<void> => load().then(() => choose(chosen.value));

  search.oninput = refresh;
  search.onkeydown = (event) => {
    if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    event.stopPropagation();
    list.focus();
    void load().then(() => document.activeElement === list && nodeOf(rows[0]?.key)?.focus());
  };
  const keys = el('p', 'keys', ...Object.entries(KEYS).flatMap(([key, does]) => [el('kbd', {}, key), does]));
  return {
    root: el('section', 'split', el('aside', {}, search, list, keys), detail.root),
    refresh,
    onKey(key) {
      const all = visibleRows();
      const at = all.findIndex((row) => row.key === chosen.value);
      const turn = turnWith(chosen.value) ?? all[at];
      const move = (by: number) => (): unknown => nodeOf(all[at + by]?.key)?.focus();
      const open = (isOpen: boolean) => (): unknown => turn && opens(turn) && setOpen(turn, isOpen);
      const press = (): unknown => detail.press(key);
      const arrows = { ArrowDown: move(1), ArrowUp: move(-1), ArrowRight: open(true), ArrowLeft: open(false) };
      const actions: Record<string, () => unknown> = {
        ...{ j: move(1), k: move(-1), '/': () => search.focus(), u: press, r: press, b: press },
        ...(!detail.root.contains(document.activeElement) && arrows),
      };
      actions[key]?.();
      return key in actions;
    },
  };
}
