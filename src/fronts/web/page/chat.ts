import type { ChatSummary, FromPage, ToPage } from '../protocol.ts';
import { badge, button, type Child, el, fault, fill, type View, when } from './dom.ts';
import type { Line } from './line.ts';
import { api, following } from './server.ts';
import { Stored, storedText } from './storage.ts';
import { PageTranscript, type RunStates } from './transcript.ts';

type State = Extract<ToPage, { type: 'state' }>;

/** The server takes messages of up to 1 MB. */
const LONGEST_MESSAGE = 150_000;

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
  const saved = el('div', { className: 'runs', tabIndex: -1 });
  const transcript = new PageTranscript(line, () => refresh());
  const log = transcript.root;
  const plan = el('details', { className: 'plan', open: true, hidden: true });
  const input = el('textarea', {
    rows: 2,
    placeholder: 'Say what you want done, or type /help',
    ariaLabel: 'Message',
  });
  const setInput = storedText('message', input);
  const auto = badge('auto mode', 'medium');
  const [usage, working] = [el('span', 'muted'), el('p', 'activity')];
  const [stop, submit] = [button('Stop', () => act({ type: 'cancel' })), button('Send', say, 'primary')];
  let state: State = { type: 'state', chat: '', busy: true, isAuto: false };
  /** A message is held until the agent has replied to it. Otherwise it goes back into its box. */
  const sent = new Stored<{ id: string; text: string } | undefined>('sent', undefined);
  /** The log stays at its end until the person scrolls away. A hidden log cannot be asked. */
  let follows = true;
  let scrolledTo = 0;
  let opened = 0;

  function act(message: FromPage): void {
    line.send(message);
    follows = true;
    input.focus();
  }

  function say(): void {
    if (state.busy || sent.value || !line.isUp || !input.value.trim()) return;
    if (input.value.length > LONGEST_MESSAGE)
      return void receive({ type: 'error', text: 'That message is too long. Put the text in a file, and name that.' });
    sent.value = { id: crypto.randomUUID(), text: input.value };
    setInput('');
    act({ type: 'say', ...sent.value });
  }

  function settle(status: 'pending' | 'taken' | 'returned'): void {
    if (!sent.value || status === 'pending') return;
    if (status === 'returned') setInput([sent.value.text, input.value].filter(Boolean).join('\n'));
    sent.value = undefined;
  }

  function scrollToNews(): void {
    if (follows) log.scrollTop = log.scrollHeight;
  }

  const entryFor = ({ id, title, updated, folder }: ChatSummary): HTMLElement =>
    el(
      'button',
      {
        type: 'button',
        id: `chat-${id}`,
        className: 'run',
        ariaCurrent: String(id === state.chat),
        onclick: () => act({ type: 'open', id }),
      },
      el('span', 'query', title),
      el('span', 'meta', when(updated), folder && el('span', 'query', `in ${folder}`)),
    );
  const listSaved = following(
    async () => ({ chats: await api<ChatSummary[]>('chats'), current: state.chat }),
    ({ chats }) => fill(saved, ...chats.map(entryFor)),
    (error) => fill(saved, fault(error)),
  );
  const showStates = following(
    async () => ({ states: await api<RunStates>('chat-runs'), turns: log.querySelectorAll('.tally').length, opened }),
    ({ states }) => {
      transcript.showStates(states);
      scrollToNews();
    },
    () => {},
  );
  const refresh = (): Promise<unknown> => Promise.all([listSaved(), showStates()]);

  function take(event: ToPage): void {
    const hadFocus = transcript.open.question?.contains(document.activeElement);
    transcript.take(event);
    const { question, steps } = transcript.open;
    if (event.type === 'approve' || event.type === 'inquire') {
      follows = true;
      // The form gets the focus, and not its button, so that a stray Enter approves nothing.
      if (!input.value) question?.focus({ preventScroll: true });
    }
    if (event.type === 'answered' && hadFocus) input.focus();
    if (event.type === 'usage')
      fill(
        usage,
        `${event.total.toLocaleString()} tokens used. The window is ${Math.round((100 * event.tokens) / event.window)}% full.`,
      );
    if (event.type === 'board') fill(plan, ...planOf(event)).hidden = event.tasks.length === 0;
    if (event.type === 'opened') [usage.textContent, plan.hidden, follows, opened] = ['', true, true, opened + 1];
    if (event.type === 'tally') void showStates();
    if (event.type === 'state') {
      state = event;
      settle(event.message && event.message.id === sent.value?.id ? event.message.status : 'returned');
      if ([stop, submit].some((node) => node === document.activeElement)) input.focus();
      [stop.hidden, submit.disabled, auto.hidden] = [!event.busy, event.busy, !event.isAuto];
      void refresh();
    }
    const doing = question ? 'The chat waits for your answer.' : steps ? 'A step is running…' : 'The model is working…';
    if (working.textContent !== (state.busy ? doing : '')) onActivity(fill(working, state.busy && doing).textContent);
  }

  function receive(event: ToPage): void {
    take(event);
    scrollToNews();
  }

  line.onMessage = receive;
  line.onLost = () => settle('returned');
  log.onscroll = () => {
    if (log.clientHeight === 0) return;
    // A new layout scrolls too, so only a move upwards is the person's.
    follows = log.scrollHeight - log.scrollTop - log.clientHeight < 80 || (follows && log.scrollTop >= scrolledTo);
    scrolledTo = log.scrollTop;
  };
  new ResizeObserver(scrollToNews).observe(log);
  [stop.hidden, auto.hidden] = [true, true];
  input.onkeydown = (event) => {
    if (event.key === 'Escape' && state.busy) stop.click();
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    say();
  };
  const composer = el('div', 'composer', plan, working, input, el('div', 'actions', usage, auto, stop, submit));
  const aside = el(
    'aside',
    {},
    button('New conversation', () => act({ type: 'open' })),
    saved,
  );
  return {
    root: el('section', 'split chat', aside, el('div', 'talk', log, composer)),
    refresh,
    onShow: () => (transcript.open.question ?? input).focus({ preventScroll: true }),
  };
}
