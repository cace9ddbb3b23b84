import type { PanelSettings } from '../protocol.ts';
import { chatView } from './chat.ts';
import { api, el, fill, latest, type View } from './dom.ts';
import { filesView } from './files.ts';
import { settingsView } from './settings.ts';
import { timelineView } from './timeline.ts';

const timeline = timelineView();
const views: [string, View][] = [
  ['Timeline', timeline],
  ['Chat', chatView()],
  ['Files', filesView()],
  ['Settings', settingsView()],
];
const links = views.map(([name], index) =>
  el('a', { href: `#${name.toLowerCase()}`, title: `Key ${index + 1}` }, name),
);
const project = el('code', 'muted');
let current = timeline;

function show(): void {
  const chosen = Math.max(
    links.findIndex(({ hash }) => hash === location.hash),
    0,
  );
  for (const [index, [, view]] of views.entries()) {
    view.root.hidden = index !== chosen;
    if (index === chosen) current = view;
  }
  for (const [index, link] of links.entries()) link.ariaCurrent = String(index === chosen);
  current.refresh();
}

fill(
  document.body,
  el('header', {}, el('h1', {}, 'Drift'), el('nav', {}, ...links), project),
  el('main', {}, ...views.map(([, { root }]) => root)),
);
addEventListener('hashchange', show);
// A run in a terminal is there when the user comes back to the page.
addEventListener('focus', () => current === timeline && timeline.refresh());
addEventListener('keydown', (event) => {
  const field = (event.target as HTMLElement).closest<HTMLElement>('input, textarea, select');
  if (field && event.key === 'Escape') field.blur();
  if (field || event.ctrlKey || event.metaKey || event.altKey) return;
  const link = links[Number(event.key) - 1];
  link?.click();
  if (link || current.onKey?.(event.key)) event.preventDefault();
});
show();
void latest(project)(async () => [(await api<PanelSettings>('settings')).project]);
