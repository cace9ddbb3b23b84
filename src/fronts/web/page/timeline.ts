import type { RunSummary } from '../protocol.ts';
import { button, type Child, el, fault, fill, redraw, type View } from './dom.ts';
import { badges, dayOf, keyOf, RunDetail, timeOf } from './run-detail.ts';
import { api, following } from './server.ts';

const PAGE = 100;
const KEYS = { '/': 'search', 'j k': 'move', u: 'undo', r: 'redo', b: 'go back' };

/** Runs of one turn that stand next to each other. */
function inTurns(runs: RunSummary[]): [RunSummary, ...RunSummary[]][] {
  const groups: [RunSummary, ...RunSummary[]][] = [];
  for (const run of runs) {
    const last = groups.at(-1);
    if (last && run.turn && last[0].turn === run.turn) last.push(run);
    else groups.push([run]);
  }
  return groups;
}

export function timelineView(): View {
  const search = el('input', {
    type: 'search',
    placeholder: 'Search requests, commands and file names',
    ariaLabel: 'Search',
  });
  const list = el('div', 'runs');
  const detail = new RunDetail(() => refresh());
  let runs: RunSummary[] = [];
  /** The chosen run stays chosen when newer ones arrive, so a key never meets another than the one that was seen. */
  let chosen: RunSummary | undefined;
  let limit = PAGE;

  const rowOf = (run: RunSummary | undefined): HTMLElement | null =>
    document.getElementById(`run-${run && keyOf(run)}`);

  function choose(run: RunSummary | undefined): void {
    chosen = run;
    for (const row of list.querySelectorAll('.run'))
      Object.assign(row, { ariaCurrent: String(row === rowOf(run)), tabIndex: row === rowOf(run) ? 0 : -1 });
    void detail.show(run);
  }

  function row(run: RunSummary, isInTurn: boolean): HTMLElement {
    const about = isInTurn
      ? ''
      : run.query && run.query !== run.command
        ? run.query
        : [run.folder, run.by].filter(Boolean).join(', ');
    const take = (): void => choose(run);
    return el(
      'button',
      {
        type: 'button',
        id: `run-${keyOf(run)}`,
        className: `run ${run.undo.replaceAll(' ', '-')}`,
        onfocus: take,
        onclick: take,
      },
      el('code', {}, run.command),
      el('span', 'meta', el('time', {}, timeOf(run)), el('span', 'query', about), ...badges(run)),
    );
  }

  function rows(): Child[] {
    let day = '';
    return inTurns(runs).flatMap((group) => {
      const [first] = group;
      const heading = day !== dayOf(first) && el('h3', 'day', dayOf(first));
      day = dayOf(first);
      const title = first.by ? `One turn ${first.by}` : `One turn of the chat: ${first.query}`;
      const turn = (): Child =>
        el(
          'div',
          { className: 'turn', role: 'group', ariaLabel: title },
          el('span', 'query', title),
          ...group.map((run) => row(run, true)),
        );
      return [heading, group.length > 1 ? turn() : row(first, false)];
    });
  }

  const refresh = following(
    async () => ({
      wanted: search.value,
      found: await api<RunSummary[]>('history', { search: search.value, limit: String(limit) }),
    }),
    ({ wanted, found }) => {
      runs = found;
      const showMore = (): Promise<void> => {
        limit += PAGE;
        return refresh();
      };
      const none = wanted.trim() ? 'No run matches that.' : 'Nothing has been run yet.';
      redraw(
        list,
        ...rows(),
        runs.length === 0 && el('p', 'empty', none),
        runs.length === limit && button('Show older runs', showMore),
      );
      choose(runs.find((run) => chosen && keyOf(run) === keyOf(chosen)) ?? runs[0]);
    },
    (error) => fill(list, fault(error)),
  );

  search.oninput = refresh;
  search.onkeydown = (event) => {
    if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    event.stopPropagation();
    void refresh().then(() => rowOf(runs[0])?.focus());
  };
  const keys = el('p', 'keys', ...Object.entries(KEYS).flatMap(([key, does]) => [el('kbd', {}, key), does]));
  return {
    root: el('section', 'split', el('aside', {}, search, list, keys), detail.root),
    refresh,
    onKey(key) {
      const isInDetail = detail.root.contains(document.activeElement);
      const by = { j: 1, k: -1, ...(!isInDetail && { ArrowDown: 1, ArrowUp: -1 }) }[key];
      if (by) rowOf(runs[runs.indexOf(chosen as RunSummary) + by])?.focus();
      if (key === '/') search.focus();
      if (chosen && (key === 'u' || key === 'r')) void detail.restore(key === 'u' ? 'undo' : 'redo', chosen);
      if (chosen && key === 'b') void detail.offer(chosen, 'later');
      return Boolean(by) || '/urb'.includes(key);
    },
  };
}
