import type { Restored, RunChanges, RunSummary } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { api, badge, button, type Child, el, fault, fill, latest, type View } from './dom.ts';

const PAGE = 100;

const dayOf = ({ timestamp }: RunSummary): string =>
  new Date(timestamp).toDateString() === new Date().toDateString()
    ? 'Today'
    : new Date(timestamp).toLocaleDateString(undefined, { dateStyle: 'full' });
const timeOf = ({ timestamp }: RunSummary): string =>
  new Date(timestamp).toLocaleTimeString(undefined, { timeStyle: 'short' });
const keyOf = ({ id, timestamp }: RunSummary): string => id || timestamp;

function badges({ executed, exit_code: code, undo }: RunSummary): Child[] {
  return [
    !executed && badge('not run'),
    executed && code !== 0 && badge(`exit ${code ?? '?'}`, 'failed'),
    undo && badge(undo),
  ];
}

export function timelineView(): View {
  const search = el('input', { type: 'search', placeholder: 'Search requests and commands', ariaLabel: 'Search' });
  const list = el('div', 'runs');
  const detail = el('article', 'detail');
  const status = el('div', { role: 'status' });
  const [drawList, drawDetail] = [latest(list), latest(detail)];
  let runs: RunSummary[] = [];
  let rows: HTMLElement[] = [];
  let chosen: RunSummary | undefined;
  let limit = PAGE;

  const can = (direction: string): boolean =>
    chosen?.undo === 'partly undone' || chosen?.undo === (direction === 'undo' ? 'undoable' : 'undone');

  async function restore(direction: 'undo' | 'redo'): Promise<void> {
    if (!chosen || !can(direction)) return;
    const outcome = await api<Restored>(direction, {}, { id: chosen.id }).then(({ summary, conflicts, caution }) => {
      const force = `\`drift ${direction} --force ${chosen?.id.slice(0, 8)}\` overrules a conflict.`;
      return conflicts.length > 0
        ? el(
            'div',
            'fault',
            `The ${direction} is not complete. These were left alone:`,
            el('ul', {}, ...conflicts.map((text) => el('li', {}, text))),
            force,
          )
        : el(
            'p',
            caution ? 'warning' : 'success',
            `${direction === 'undo' ? 'Undone' : 'Redone'}: it ${summary}. ${caution ?? ''}`.trim(),
          );
    }, fault);
    await load();
    fill(status, outcome);
  }

  async function details(run: RunSummary): Promise<Child[]> {
    const changes =
      run.undo && !/expired|running/.test(run.undo) ? await api<RunChanges>('changes', { id: run.id }) : undefined;
    const facts = [
      `${dayOf(run)}, ${timeOf(run)}`,
      run.folder,
      run.duration_ms !== undefined && `${(run.duration_ms / 1000).toFixed(2)} s`,
      run.id.slice(0, 8),
    ];
    const nothing = !run.executed
      ? 'It was not run.'
      : run.undo === 'expired'
        ? 'Its snapshot has expired.'
        : run.undo
          ? 'It is still running.'
          : 'Nothing was saved for undo.';
    const actions = (['undo', 'redo'] as const)
      .filter(can)
      .map((direction) => button(direction === 'undo' ? 'Undo' : 'Redo', () => restore(direction), 'primary'));
    return [
      el('div', 'top', el('h2', {}, run.query === run.command ? 'Your own command' : run.query), ...actions),
      el('pre', 'command', run.command),
      el('p', 'meta', badge(`${run.risk} risk`, run.risk), ...badges(run), facts.filter(Boolean).join(' · ')),
      status,
      changes ? el('h3', {}, changes.summary) : el('p', 'empty', nothing),
      ...(changes?.leftOut ?? []).map((text) => el('p', 'warning', `Undo leaves out ${text}.`)),
      ...(changes?.files ?? []).map(fileCard),
      changes &&
        changes.more > 0 &&
        el(
          'p',
          'muted',
          `${changes.more} more, some perhaps inside .git. \`drift diff ${run.id.slice(0, 8)}\` lists them.`,
        ),
    ];
  }

  function choose(index: number): Promise<void> {
    if (runs[index] && chosen && keyOf(runs[index]) !== keyOf(chosen)) fill(status);
    chosen = runs[index];
    for (const [at, row] of rows.entries())
      Object.assign(row, { ariaCurrent: String(at === index), tabIndex: at === index ? 0 : -1 });
    const run = chosen;
    return drawDetail(async () => (run ? details(run) : []));
  }

  async function load(): Promise<void> {
    const hadFocus = list.contains(document.activeElement);
    await drawList(async () => {
      const wanted = search.value;
      const found = await api<RunSummary[]>('history', { search: wanted, limit: String(limit) });
      if (wanted !== search.value) return [...list.children];
      runs = found;
      rows = runs.map((run, index) =>
        el(
          'button',
          { type: 'button', className: `run ${run.undo.replaceAll(' ', '-')}`, onclick: () => choose(index) },
          el('code', {}, run.command),
          el(
            'span',
            'meta',
            el('time', {}, timeOf(run)),
            el('span', 'query', run.query === run.command ? run.folder : run.query),
            ...badges(run),
          ),
        ),
      );
      const showMore = (): Promise<void> => {
        limit += PAGE;
        return load();
      };
      return [
        ...runs.flatMap((run, index) => [
          dayOf(run) !== (runs[index - 1] && dayOf(runs[index - 1] as RunSummary)) && el('h3', 'day', dayOf(run)),
          rows[index],
        ]),
        runs.length === 0 && el('p', 'empty', wanted ? 'No run matches that.' : 'Nothing has been run yet.'),
        runs.length === limit && button('Show older runs', showMore),
      ];
    });
    const index = Math.max(
      runs.findIndex((run) => chosen && keyOf(run) === keyOf(chosen)),
      0,
    );
    if (hadFocus) rows[index]?.focus();
    await choose(index);
  }

  search.oninput = load;
  search.onkeydown = ({ key }) => {
    if (key === 'Enter' || key === 'ArrowDown') rows[0]?.focus();
  };
  const keys = el(
    'p',
    'keys',
    ...['/', 'search', 'j k', 'move', 'u', 'undo', 'r', 'redo'].map((text, index) =>
      index % 2 ? text : el('kbd', {}, text),
    ),
  );
  return {
    root: el('section', 'split', el('aside', {}, search, list, keys), detail),
    refresh: () => void load(),
    onKey(key) {
      const by = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[key];
      const next = runs.indexOf(chosen as RunSummary) + (by ?? 0);
      if (by) rows[next]?.focus();
      if (by) rows[next]?.click();
      if (key === '/') search.focus();
      if (key === 'u' || key === 'r') void restore(key === 'u' ? 'undo' : 'redo');
      return Boolean(by) || '/ur'.includes(key);
    },
  };
}
