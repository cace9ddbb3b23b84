// The conversation's events as nodes.
import type { StepView, ToPage } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { badge, button, el, fill } from './dom.ts';
import { approvalForm, inquiryForm, stepTitle } from './forms.ts';
import type { Line } from './line.ts';
import { markdown } from './markdown.ts';

const KEPT_OUTPUT = 20_000;

export class Transcript {
  readonly root = el('div', { className: 'log', role: 'log', tabIndex: 0, ariaLabel: 'Conversation' });
  /** What the reply or the steps that are under way draw into. */
  open: Partial<Record<'thinking' | 'text' | 'steps' | 'question', HTMLElement>> = {};
  private readonly line: Line;
  private readonly outputs = new Map<string, HTMLElement>();
  private undoButtons: { node: HTMLElement; runs: string[] }[] = [];

  constructor(line: Line) {
    this.line = line;
  }

  offerUndo(undoable: string[]): void {
    for (const { node, runs } of this.undoButtons) node.hidden = !runs.some((id) => undoable.includes(id));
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
      case 'tally': {
        const node = button('Undo this turn', () => this.line.send({ type: 'undo', run: event.runs[0] }));
        node.hidden = true;
        this.undoButtons.push({ node, runs: event.runs });
        this.added(el('div', 'actions tally', el('span', 'muted', event.text), node));
        break;
      }
      case 'approve':
      case 'inquire': {
        const answer = (values: string[], always?: string[]): void =>
          this.line.send({ type: 'answer', values, always, question: event.id });
        open.question = this.added(
          event.type === 'approve' ? approvalForm(event.requests, answer) : inquiryForm(event.inquiries, answer),
        );
        break;
      }
      case 'answered':
        open.question?.remove();
        open.question = undefined;
        break;
      case 'opened':
        [this.open, this.undoButtons] = [{}, []];
        this.outputs.clear();
        fill(this.root);
    }
  }

  private added(node: HTMLElement): HTMLElement {
    return this.root.appendChild(node);
  }

  private outputOf(id: string): HTMLElement {
    const output = this.outputs.get(id) ?? el('pre', 'output');
    this.outputs.set(id, output);
    return output;
  }

  private stepRow(step: StepView): HTMLElement {
    const heading = (one: StepView): HTMLElement =>
      el('div', 'heading', badge(one.status), stepTitle(one), el('span', 'muted', one.outcome));
    return el(
      'div',
      'step',
      heading(step),
      step.inner && el('div', 'inner', ...step.inner.map(heading)),
      this.outputOf(step.id),
    );
  }
}
