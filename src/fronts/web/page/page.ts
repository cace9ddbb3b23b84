import type { PanelSettings } from '../protocol.ts';
import { chatView } from './chat.ts';
import { el, fill, type View } from './dom.ts';
import { filesView } from './files.ts';
import { Line } from './line.ts';
import { restoreView } from './restore.ts';
import { api, STOPPED } from './server.ts';
import { settingsView } from './settings.ts';
import { timelineView } from './timeline.ts';

const FOLLOW_MS = 1000;

const banner = el('p', { className: 'banner', role: 'alert', hidden: true }, STOPPED);
const activity = el('span', { className: 'activity', role: 'status' });
const project = el('code', 'muted');
const line = new Line((isUp) => {
  banner.hidden = isUp;
  activity.hidden = !isUp;
  document.body.classList.toggle('is-stopped', !isUp);
  if (isUp)
    void api<PanelSettings>('settings').then(
      (settings) => fill(project, settings.project),
      () => {},
    );
});
const timeline = timelineView();
const restore = restoreView();
const views: [string, View][] = [
  ['Timeline', timeline],
  ['Chat', chatView(line, (text) => fill(activity, text))],
  ['Files', filesView(restore.open)],
  ['Settings', settingsView()],
  ['Restore', restore],
];
const links = views.map(([name], index) =>
  el('a', { href: `#${name.toLowerCase()}`, title: `Key ${index + 1}` }, name),
);
let current = timeline;

function show(): void {
  const chosen = Math.max(
    links.findIndex(({ hash }) => hash === location.hash),
    0,
  );
  const hadFocus = current.root.contains(document.activeElement);
  for (const [index, [, view]] of views.entries()) {
    view.root.hidden = index !== chosen;
    if (index === chosen) current = view;
  }
  for (const [index, link] of links.entries()) link.ariaCurrent = String(index === chosen);
  if (hadFocus) links[chosen]?.focus();
  current.onShow?.();
  void current.refresh();
}

async function follow(): Promise<void> {
  if (line.isUp && !document.hidden) await current.refresh();
  setTimeout(follow, FOLLOW_MS);
}

fill(
  document.body,
  el('div', {}, el('header', {}, el('h1', {}, 'Drift'), el('nav', {}, ...links), activity, project), banner),
  el('main', {}, ...views.map(([, { root }]) => root)),
);
addEventListener('hashchange', show);
addEventListener('keydown', (event) => {
  const field = (event.target as HTMLElement).closest<HTMLElement>('input, textarea, select');
  if (field && event.key === 'Escape') field.blur();
  if (field || event.ctrlKey || event.metaKey || event.altKey) return;
  const link = links[Number(event.key) - 1];
  link?.click();
  if (link || current.onKey?.(event.key)) event.preventDefault();
});
show();
void follow();
