import type { ChatSummary, ToPage } from '../protocol.ts';
import { badge, button, type Child, el, fault, fill, redraw, type View } from './dom.ts';
import type { Line } from './line.ts';
import { api, following } from './server.ts';
import { Transcript } from './transcript.ts';

function planOf({ tasks, notes }: Extract<ToPage, { type: 'board' }>): Child[] {
  const done = tasks.filter(({ status }) => status === 'done').length;
  return [
    el('summary', {}, `The plan: ${done} of ${tasks.length} tasks done`),
    ...tasks.map(({ text, status }) => el('div', 'heading', badge(status), el('span', 'subject', text))),
    ...notes.map((text) => el('div', 'heading', badge('note'), el('span', 'subject', text))),
  ];
}

/** `onActivity` is told what the chat is doing, so that the other views can show it too. */
export function chatView(line: Line, onActivity: (text: string) => void): View {
  const saved = el('div', 'runs');
  const transcript = new Transcript(line);
  const log = transcript.root;
  const plan = el('details', { className: 'plan', open: true, hidden: true });
  const input = el('textarea', {
    rows: 2,
    placeholder: 'Say what you want done, or type /help',
    ariaLabel: 'Message',
    autofocus: true,
  });
  const [usage, working] = [el('span', 'muted'), el('p', 'activity')];
  const stop = button('Stop', () => line.send({ type: 'cancel' }));
  const submit = button('Send', say, 'primary');
  let state = { chat: '', busy: false };
  /** A message stays in its box until the agent has taken it. */
  let sent: string | undefined;

  function say(): void {
    if (state.busy || !input.value.trim()) return;
    sent = input.value;
    line.send({ type: 'say', text: sent });
  }

  const entryFor = ({ id, title, updated, folder }: ChatSummary): HTMLElement =>
    el(
      'button',
      {
        type: 'button',
        id: `chat-${id}`,
        className: 'run',
        ariaCurrent: String(id === state.chat),
        onclick: () => line.send({ type: 'open', id }),
      },
      el('span', 'query', title),
      el(
        'span',
        'meta',
        el('time', {}, new Date(updated).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })),
        folder && el('span', 'query', `in ${folder}`),
      ),
    );
  const listSaved = following(
    async () => ({ chats: await api<ChatSummary[]>('chats'), current: state.chat }),
    ({ chats }) => redraw(saved, ...chats.map(entryFor)),
    (error) => fill(saved, fault(error)),
  );
  const refresh = (): Promise<unknown> =>
    Promise.all([
      listSaved(),
      api<string[]>('undoable').then(
        (ids) => transcript.offerUndo(ids),
        () => {},
      ),
    ]);

  function take(event: ToPage): void {
    const hadFocus = transcript.open.question?.contains(document.activeElement);
    transcript.take(event);
    const { question, steps } = transcript.open;
    // The form gets the focus, and not its button, so that a stray Enter approves nothing.
    if ((event.type === 'approve' || event.type === 'inquire') && !input.value) question?.focus();
    if (event.type === 'answered' && hadFocus) input.focus();
    if (/^(user|listing|notice)$/.test(event.type) && input.value === sent) [input.value, sent] = ['', undefined];
    if (event.type === 'usage')
      fill(
        usage,
        `${event.total.toLocaleString()} tokens used. The window is ${Math.round((100 * event.tokens) / event.window)}% full.`,
      );
    if (event.type === 'board') fill(plan, ...planOf(event)).hidden = event.tasks.length === 0;
    if (event.type === 'opened') [usage.textContent, plan.hidden] = ['', true];
    if (event.type === 'state') {
      state = event;
      [stop.hidden, submit.disabled] = [!event.busy, event.busy];
      void refresh();
    }
    const doing = question ? 'The chat waits for your answer.' : steps ? 'A step is running…' : 'The model is working…';
    if (working.textContent !== (state.busy ? doing : '')) onActivity(fill(working, state.busy && doing).textContent);
  }

  line.onMessage = (event) => {
    const follows = log.scrollHeight - log.scrollTop - log.clientHeight < 80;
    take(event);
    if (follows) log.scrollTop = log.scrollHeight;
  };
  stop.hidden = true;
  input.onkeydown = (event) => {
    if (event.key === 'Escape' && state.busy) stop.click();
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    say();
  };
  const composer = el('div', 'composer', plan, working, input, el('div', 'actions', usage, stop, submit));
  const aside = el(
    'aside',
    {},
    button('New conversation', () => line.send({ type: 'open' })),
    saved,
  );
  return { root: el('section', 'split chat', aside, el('div', 'talk', log, composer)), refresh };
}
