import type { PanelSettings } from '../protocol.ts';
import { api, type Child, el, fault, fill, latest, type View } from './dom.ts';

const POLICIES = {
  safe: 'Ask unless it only reads the project',
  auto: 'Approve, except high risk',
  ask: 'Always ask',
  disabled: 'Disabled',
};
const PROVIDERS = {
  auto: 'Automatic',
  ollama: 'Ollama',
  openai: 'OpenAI-compatible server',
  embedded: 'Embedded engine',
};

function select(options: Record<string, string>, chosen: string): HTMLSelectElement {
  return el(
    'select',
    {},
    ...Object.entries(options).map(([value, label]) => el('option', { value, selected: value === chosen }, label)),
  );
}

const field = (label: string, control: HTMLElement): Child => el('label', 'field', el('span', {}, label), control);

function form(settings: PanelSettings): HTMLElement {
  const provider = select(PROVIDERS, settings.provider);
  const model = el('input', { value: settings.model, placeholder: 'Automatic' });
  model.setAttribute('list', 'models');
  const tools = Object.entries(settings.tools).map(([name, policy]) => [name, select(POLICIES, policy)] as const);
  const status = el('div', { role: 'status' });
  const onsubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    // A model that a flag chose for this once must not slip into the file.
    const changes = {
      provider: provider.value === settings.provider ? undefined : provider.value,
      model: model.value.trim() === settings.model ? undefined : model.value.trim(),
      tools: Object.fromEntries(
        tools.map(([name, { value }]) => [name, value]).filter(([, value]) => value !== 'safe'),
      ),
    };
    const saved = (now: PanelSettings): HTMLElement => {
      Object.assign(settings, now);
      return el('p', 'success', 'Saved to config.json.');
    };
    fill(status, await api<PanelSettings>('settings', {}, changes).then(saved, fault));
  };
  return el(
    'form',
    { onsubmit },
    el('h2', {}, 'Model'),
    field('Engine', provider),
    field('Model', model),
    el('datalist', { id: 'models' }, ...settings.models.map((value) => el('option', { value }))),
    el('h2', {}, 'Tools in the chat'),
    el('p', 'muted', 'A blocked command never runs, whatever is chosen here.'),
    ...tools.map(([name, control]) => field(name, control)),
    el('div', 'actions', el('button', 'primary', 'Save')),
    status,
  );
}

export function settingsView(): View {
  const root = el('section', 'settings');
  const draw = latest(root);
  return { root, refresh: () => void draw(async () => [form(await api<PanelSettings>('settings'))]) };
}
