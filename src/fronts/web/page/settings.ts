import type { PanelSettings } from '../protocol.ts';
import { type Child, el, fault, fill, note, type View } from './dom.ts';
import { api, following } from './server.ts';
import { Status } from './status.ts';
import { Stored } from './storage.ts';

const POLICIES = {
  safe: 'Ask, unless it only reads',
  auto: 'Ask only at high risk',
  ask: 'Always ask',
  disabled: 'Disabled',
};
const PROVIDER_TITLES: Record<string, string> = {
  auto: 'Automatic',
  ollama: 'Ollama',
  openai: 'OpenAI-compatible server',
  embedded: 'Embedded engine',
};

/** `edits` holds what the user has changed and not yet saved. It alone is sent, and it outlasts news from elsewhere. */
function fields(settings: PanelSettings, edits: Map<string, string>): Child[] {
  const field = (
    key: string,
    label: string,
    stored: string,
    control: HTMLInputElement | HTMLSelectElement,
    now: string = stored,
  ): Child => {
    Object.assign(control, { id: `setting-${key}`, value: edits.get(key) ?? now });
    control.oninput = () =>
      void (control.value === stored && stored === now ? edits.delete(key) : edits.set(key, control.value));
    const variable = settings.overruled[key as 'model'];
    const overruled =
      variable &&
      note(
        'warning',
        `The variable ${variable} is set, and comes before what you save here. Unset it, and start the page again.`,
      );
    return el('div', 'field', el('label', { htmlFor: control.id }, label), control, overruled);
  };
  const select = (options: Record<string, string>): HTMLSelectElement =>
    el('select', {}, ...Object.entries(options).map(([value, label]) => el('option', { value }, label)));
  const providers = Object.fromEntries(settings.providers.map((name) => [name, PROVIDER_TITLES[name] ?? name]));
  const model = el('input', { placeholder: 'Automatic' });
  model.setAttribute('list', 'models');
  return [
    el('h2', {}, 'Model'),
    field('provider', 'Engine', settings.provider, select(providers)),
    field('model', 'Model', settings.model, model),
    el('datalist', { id: 'models' }, ...settings.models.map((value) => el('option', { value }))),
    el('h2', {}, 'What the chat may do'),
    field(
      'chat_auto',
      'Auto mode',
      String(settings.chat_auto),
      select({ false: 'Off', true: 'On' }),
      String(settings.isAutoNow),
    ),
    settings.isAutoNow !== settings.chat_auto &&
      note('warning', `/auto has turned it ${settings.isAutoNow ? 'on' : 'off'} for the open conversation alone.`),
    el(
      'p',
      'muted',
      'In auto mode, what stays in the project and can be undone in full is done without asking. A blocked command never runs, whatever is chosen here.',
    ),
    ...Object.entries(settings.tools).map(([name, policy]) => field(`tools.${name}`, name, policy, select(POLICIES))),
  ];
}

function changesIn(edits: Map<string, string>): object {
  const tools = [...edits].flatMap(([key, value]) =>
    key.startsWith('tools.') ? [[key.slice('tools.'.length), value]] : [],
  );
  const isAuto = edits.has('chat_auto') ? edits.get('chat_auto') === 'true' : undefined;
  return {
    provider: edits.get('provider'),
    model: edits.get('model'),
    chat_auto: isAuto,
    tools: Object.fromEntries(tools),
  };
}

export function settingsView(): View {
  const [body, status] = [el('div'), new Status()];
  const stored = new Stored<[string, string][]>('settings', []);
  const edits = new Map(stored.value);
  let saves = 0;
  const refresh = following(
    async () => ({ settings: await api<PanelSettings>('settings'), saves }),
    ({ settings }) => fill(body, ...fields(settings, edits)),
    (error) => fill(body, fault(error)),
  );
  const save = async (): Promise<Child[]> => {
    const sent = new Map(edits);
    if (sent.size === 0) return [note('muted', 'You have changed nothing.')];
    const { overruled } = await api<PanelSettings>('settings', {}, changesIn(sent));
    const variable = [...sent.keys()].map((key) => overruled[key as 'model']).find(Boolean);
    for (const [key, value] of sent) if (edits.get(key) === value) edits.delete(key);
    stored.value = [...edits];
    saves++;
    return [
      variable
        ? note('warning', `It is written to config.json, but has no effect while ${variable} is set.`)
        : note('success', 'Saved to config.json.'),
    ];
  };
  const form = el('form', { tabIndex: -1 }, body, el('div', 'actions', el('button', 'primary', 'Save')), status.root);
  form.onsubmit = (event) => {
    event.preventDefault();
    void status.act(save, refresh);
  };
  form.oninput = () => {
    stored.value = [...edits];
    status.tell();
  };
  return { root: el('section', 'settings', form), refresh };
}
