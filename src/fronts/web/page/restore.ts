// Bringing back one file or folder by its name: what was lately deleted, a path's versions, and what each would change.
import type { Changes, PathRestored, VersionSummary } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { bullets, button, type Child, el, fault, fill, note, type View, when } from './dom.ts';
import { api, following } from './server.ts';
import { Status } from './status.ts';
import { Stored, storedText } from './storage.ts';

const MOST_DELETED_SHOWN = 200;

function entry(
  id: string,
  title: string,
  { timestamp, facts }: VersionSummary,
  isCurrent: boolean,
  onclick: () => unknown,
): HTMLElement {
  return el(
    'button',
    { type: 'button', id, className: 'run', ariaCurrent: String(isCurrent), onclick },
    el('code', 'title', title),
    el('span', 'meta', when(timestamp), el('span', 'query', facts)),
  );
}

export function restoreView(): View & { open(path: string): void } {
  const name = el('input', { type: 'search', placeholder: 'The name of a file or folder', ariaLabel: 'Path' });
  const setName = storedText('restore-name', name);
  const deleted = el('div', { className: 'runs', tabIndex: -1 });
  const [title, versions, actions, body] = [
    el('div'),
    el('div', 'runs versions'),
    el('div', 'actions'),
    el('div', 'changes'),
  ];
  const status = new Status();
  const pane = el(
    'article',
    { className: 'detail', tabIndex: 0, ariaLabel: 'Versions' },
    title,
    versions,
    actions,
    status.root,
    body,
  );
  /** `from` is empty until the path's versions are known. */
  const chosen = new Stored('restore', { path: '', from: '' });
  let looks = 0;

  function choose(path: string, from: string = ''): Promise<unknown> {
    if (path !== chosen.value.path) for (const part of [title, versions]) fill(part);
    if (path !== chosen.value.path) pane.scrollTop = 0;
    chosen.value = { path, from };
    for (const part of [actions, body]) fill(part);
    status.setSubject(`${path} ${from}`);
    return reload();
  }

  const drawDeleted = following(
    async () => ({
      all: await api<VersionSummary[]>('deleted'),
      wanted: name.value.trim(),
      current: chosen.value.path,
    }),
    ({ all, wanted, current }) => {
      const found = all.filter((version) => version.name.toLowerCase().includes(wanted.toLowerCase()));
      fill(
        deleted,
        el('h3', 'day', 'Lately deleted in this project'),
        ...found
          .slice(0, MOST_DELETED_SHOWN)
          .map((version) =>
            entry(`deleted-${version.path}`, version.name, version, version.path === current, () =>
              choose(version.path),
            ),
          ),
        found.length > MOST_DELETED_SHOWN &&
          el('p', 'muted', `There are ${found.length - MOST_DELETED_SHOWN} more. Type a part of the name.`),
        found.length === 0 &&
          el(
            'p',
            'empty',
            wanted
              ? 'Nothing of that name was deleted. Enter looks for its earlier versions.'
              : 'Drift holds nothing that was deleted here.',
          ),
      );
    },
    (error) => fill(deleted, fault(error)),
  );

  async function restore(path: string, from: string): Promise<Child[]> {
    const { run, summary, leftOut } = await api<PathRestored>('restore', {}, { path, from });
    const undo = status.undoButton('Undo this restore', run, reload);
    return leftOut.length > 0
      ? [note('fault', `The restore is not complete. It ${summary}, but for these:`, bullets(leftOut), undo)]
      : [note('success', `Restored: that ${summary}. `, undo)];
  }

  const drawPlan = (path: string, from: string, plan: Changes | null): void => {
    const act = (): Promise<void> => status.act(() => restore(path, from), reload);
    fill(actions, plan && button('Restore this version', act, 'primary'));
    if (!plan) return void fill(body, el('p', 'empty', 'It is now as it was then.'));
    fill(
      body,
      el('h3', {}, `Restoring it ${plan.summary}`),
      plan.leftOut.length > 0 && note('warning', 'These cannot be restored:', bullets(plan.leftOut)),
      ...plan.files.map(fileCard),
      plan.more > 0 && el('p', 'muted', `There are ${plan.more} more.`),
    );
  };

  /** A plan may read a whole folder, so it is made again only when there is cause to. */
  let planned: { key: string; plan: Changes | null } | undefined;
  const drawVersions = following(
    async () => {
      const { path, from: wanted } = chosen.value;
      if (!path) return undefined;
      const all = await api<VersionSummary[]>('versions', { path });
      const from = (all.find(({ id }) => id === wanted) ?? all[0])?.id ?? '';
      const key = JSON.stringify([path, from, all, looks]);
      const plan = planned?.key === key ? planned.plan : await api<Changes | null>('restore-plan', { path, from });
      planned = { key, plan };
      return { path, wanted, from, all, plan, key };
    },
    (state) => {
      if (!state) return void fill(body, el('p', 'empty', 'Pick what was deleted, or type a path and press Enter.'));
      const { path, wanted, from, all, plan } = state;
      if (path !== chosen.value.path || ![wanted, from].includes(chosen.value.from)) return;
      chosen.value = { path, from };
      fill(title, el('h2', {}, path), el('p', 'muted', 'Each version is as it was before that run.'));
      fill(
        versions,
        ...all.map((version) =>
          entry(`version-${version.id}`, version.command, version, version.id === from, () => choose(path, version.id)),
        ),
      );
      drawPlan(path, from, plan);
    },
    (error) => {
      for (const part of [title, versions, actions]) fill(part);
      fill(body, fault(error));
    },
  );

  const refresh = (): Promise<unknown> => Promise.all([drawDeleted(), drawVersions()]);
  function reload(): Promise<unknown> {
    looks++;
    return refresh();
  }

  name.oninput = drawDeleted;
  name.onkeydown = ({ key }) => void (key === 'Enter' && name.value.trim() && choose(name.value.trim()));
  return {
    root: el('section', 'split', el('aside', {}, name, deleted), pane),
    refresh,
    onShow: () => void looks++,
    onKey(key) {
      if (key === '/') name.focus();
      return key === '/';
    },
    open(path) {
      location.hash = '#restore';
      setName('');
      void choose(path);
    },
  };
}
