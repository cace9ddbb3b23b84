import type { ChatSummary, FromPage, StepView, ToPage } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { api, badge, button, el, fill, latest, STOPPED, type View } from './dom.ts';
import { approvalForm, inquiryForm, stepTitle } from './forms.ts';
import { markdown } from './markdown.ts';

const KEPT_OUTPUT = 20_000;

export function chatView(): View {
  const saved = el('div', 'runs');
  const log = el('div', { className: 'log', role: 'log' });
  const input = el('textarea', { rows: 2, placeholder: 'Say what you want done', ariaLabel: 'Message' });
  const usage = el('span', 'muted');
  const drawSaved = latest(saved);
  const socket = new WebSocket(`ws://${location.host}/api/chat`);
  const opened = new Promise((resolve) => socket.addEventListener('open', resolve));
  const send = (message: FromPage): void => void opened.then(() => socket.send(JSON.stringify(message)));
  /** What the reply or the steps that are under way draw into. */
  let open: Partial<Record<'thinking' | 'text' | 'steps' | 'question', HTMLElement>> = {};
  const outputs = new Map<string, HTMLElement>();
  let state = { chat: '', busy: false };
  /** A message stays in its box until the agent has taken it. */
  let sent: string | undefined;

  const added = (node: HTMLElement): HTMLElement => log.appendChild(node);
  const stop = button('Stop', () => send({ type: 'cancel' }));
  const undo = button('Undo last changes', () => send({ type: 'undo' }));
  const submit = button('Send', say, 'primary');
  stop.hidden = true;

  function say(): void {
    if (state.busy || !input.value.trim()) return;
    sent = input.value;
    send({ type: 'say', text: sent });
  }

  function listSaved(): void {
    void drawSaved(async () =>
      (await api<ChatSummary[]>('chats')).map(({ id, title, updated }) =>
        el(
          'button',
          {
            type: 'button',
            className: 'run',
            ariaCurrent: String(id === state.chat),
            onclick: () => send({ type: 'open', id }),
          },
          el('span', 'query', title),
          el('span', 'meta', new Date(updated).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })),
        ),
      ),
    );
  }

  function stepRow(step: StepView): HTMLElement {
    const output = outputs.get(step.id) ?? el('pre', 'output');
    outputs.set(step.id, output);
    return el(
      'div',
      'step',
      el('div', 'heading', badge(step.status), stepTitle(step), el('span', 'muted', step.outcome)),
      output,
    );
  }

  function ask(form: (answer: (values: string[]) => void) => HTMLElement): void {
    open.question = added(
      form((values) => {
        open.question?.remove();
        input.focus();
        send({ type: 'answer', values });
      }),
    );
    // The form gets the focus, and not its button, so that a stray Enter approves nothing.
    if (!input.value) open.question.focus();
  }

  function take(event: ToPage): void {
    switch (event.type) {
      case 'user':
        if (input.value === sent) input.value = '';
        sent = undefined;
        added(el('p', 'user', event.text));
        break;
      case 'notice':
      case 'error':
        added(el('p', event.type === 'error' ? 'fault' : 'muted', event.text));
        break;
      case 'thinking':
      case 'text':
        open[event.type] ??= added(el('div', event.type));
        fill(open[event.type] as HTMLElement, ...markdown(event.text));
        break;
      case 'replied':
        open = {};
        if (!saved.querySelector('[aria-current=true]')) listSaved();
        break;
      case 'steps':
        open.steps ??= added(el('div', 'steps'));
        fill(open.steps, ...event.steps.map(stepRow));
        if (event.ended) open.steps = undefined;
        break;
      case 'output': {
        const output = outputs.get(event.id);
        if (output) fill(output, (output.textContent + event.text).slice(-KEPT_OUTPUT)).scrollTop = output.scrollHeight;
        break;
      }
      case 'edited':
        added(fileCard(event.file));
        break;
      case 'usage':
        fill(usage, `${event.tokens.toLocaleString()} of ${event.window.toLocaleString()} tokens`);
        break;
      case 'approve':
        ask((answer) => approvalForm(event.requests, answer));
        break;
      case 'inquire':
        ask((answer) => inquiryForm(event.inquiries, answer));
        break;
      case 'opened':
        fill(usage);
        fill(log);
        break;
      case 'state':
        state = event;
        open.question?.remove();
        [stop.hidden, submit.disabled, undo.disabled] = [!event.busy, event.busy, event.busy];
        if (!event.busy) listSaved();
    }
  }

  socket.onmessage = ({ data }) => {
    const follows = log.scrollHeight - log.scrollTop - log.clientHeight < 80;
    take(JSON.parse(data));
    if (follows) log.scrollTop = log.scrollHeight;
  };
  socket.onclose = () => take({ type: 'error', text: STOPPED });
  input.onkeydown = (event) => {
    if (event.key === 'Escape' && state.busy) stop.click();
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    say();
  };
  const composer = el('div', 'composer', input, el('div', 'actions', usage, undo, stop, submit));
  return {
    root: el(
      'section',
      'split',
      el(
        'aside',
        {},
        button('New conversation', () => send({ type: 'open' })),
        saved,
      ),
      el('div', 'talk', log, composer),
    ),
    refresh() {
      listSaved();
      input.focus();
    },
  };
}
