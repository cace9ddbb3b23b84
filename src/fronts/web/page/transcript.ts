// The conversation's events as nodes.
import type { Direction } from '../../../core/direction.ts';
import type { StepView, ToPage } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { badge, button, el, fill } from './dom.ts';
import { approvalForm, inquiryForm, stepTitle } from './forms.ts';
import type { Line } from './line.ts';
import { markdown } from './markdown.ts';
import { Status } from './status.ts';

const KEPT_OUTPUT = 20_000;
const INNER_SHOWN = 3;

/** How far each run of the conversation is undone, by its id. */
export type RunStates = Record<string, string>;

export class PageTranscript {
  readonly root = el('div', { className: 'log', role: 'log', tabIndex: 0, ariaLabel: 'Conversation' });
  /** What the reply or the steps that are under way draw into. */
  open: Partial<Record<'thinking' | 'text' | 'steps' | 'question', HTMLElement>> = {};
  private readonly line: Line;
  private readonly outputs = new Map<string, HTMLElement>();
  private readonly reload: () => Promise<unknown>;
  private tallies: ((states: RunStates) => void)[] = [];

  constructor(line: Line, reload: () => Promise<unknown>) {
    this.line = line;
    this.reload = reload;
  }

  showStates(states: RunStates): void {
    for (const draw of this.tallies) draw(states);
  }

  take(event: ToPage): void {
    const { open } = this;
    switch (event.type) {
      case 'user':
      case 'notice':
      case 'error':
        this.added(el('p', { user: 'user', notice: 'muted', error: 'fault' }[event.type], event.text));
        break;
      case 'thinking':
      case 'text':
        open[event.type] ??= this.added(el('div', event.type));
        fill(open[event.type] as HTMLElement, ...markdown(event.text));
        break;
      case 'replied':
        this.open = {};
        break;
      case 'steps':
        open.steps ??= this.added(el('div', 'steps'));
        fill(open.steps, ...event.steps.map((step) => this.stepRow(step)));
        if (event.ended) open.steps = undefined;
        break;
      case 'output': {
        const output = this.outputOf(event.id);
        fill(output, (output.textContent + event.text).slice(-KEPT_OUTPUT)).scrollTop = output.scrollHeight;
        break;
      }
      case 'edited':
        this.added(fileCard(event.file));
        break;
      case 'listing':
        this.added(
          el(
            'div',
            'listing',
            el('p', {}, event.title),
            el('dl', {}, ...event.rows.flatMap(([name, about]) => [el('dt', {}, name), el('dd', {}, about)])),
          ),
        );
        break;
      case 'tally':
        this.added(this.tally(event.text, event.runs));
        break;
      case 'approve':
      case 'inquire': {
        const answer = (values: string[], always?: string[]): void =>
          this.line.send({ type: 'answer', values, always, question: event.id });
        open.question = this.added(
          event.type === 'approve' ? approvalForm(event.requests, answer) : inquiryForm(event, answer),
        );
        break;
      }
      case 'answered':
        open.question?.remove();
        open.question = undefined;
        break;
      case 'opened':
        [this.open, this.tallies] = [{}, []];
        this.outputs.clear();
        fill(this.root);
    }
  }

  private added(node: HTMLElement): HTMLElement {
    return this.root.appendChild(node);
  }

  /** The buttons follow the store, so they are right after a reload, and after an undo from anywhere. */
  private tally(text: string, runs: string[]): HTMLElement {
    const [actions, status] = [el('span', 'actions'), new Status()];
    let drawn = '';
    this.tallies.push((states) => {
      const [undoable, undone] = [/undoable|partly/, /undone/].map((state) =>
        runs.find((id) => state.test(states[id] ?? '')),
      );
      if (drawn === `${undoable} ${undone}`) return;
      drawn = `${undoable} ${undone}`;
      const action = (label: string, direction: Direction, id: string): HTMLElement =>
        button(label, () => status.undoOrRedo(direction, { id, reach: 'turn' }, this.reload), '', 'restore');
      status.tell();
      fill(
        actions,
        undone && badge(undoable ? 'partly undone' : 'undone'),
        undoable && action('Undo this turn', 'undo', undoable),
        undone && action('Redo this turn', 'redo', undone),
      );
    });
    return el('div', {}, el('div', 'actions tally', el('span', 'muted', text), actions), status.root);
  }

  private outputOf(id: string): HTMLElement {
    const output = this.outputs.get(id) ?? el('pre', 'output');
    this.outputs.set(id, output);
    return output;
  }

  private stepRow(step: StepView): HTMLElement {
    const { inner = [], status } = step;
    const heading = (one: StepView): HTMLElement =>
      el('div', 'heading', badge(one.status), stepTitle(one), el('span', 'muted', one.outcome));
    return el(
      'div',
      'step',
      heading(step),
      inner.length > 0 &&
        (status === 'running'
          ? el('div', 'inner', ...inner.slice(-INNER_SHOWN).map(heading))
          : el(
              'details',
              { className: 'inner', open: status !== 'done' },
              el('summary', 'muted', 'Its steps'),
              ...inner.map(heading),
            )),
      this.outputOf(step.id),
    );
  }
}
