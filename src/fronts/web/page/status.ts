// The place beside some buttons where their result appears.
import type { Direction } from '../../../core/direction.ts';
import type { FileChange, Restored, UndoTarget } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { bullets, button, type Child, el, fault, fill, note } from './dom.ts';
import { api } from './server.ts';

export class Status {
  readonly root = el('div', { className: 'status', role: 'status', tabIndex: -1 });
  private isBusy = false;
  private subject = '';

  /** Whatever the person has scrolled to, the start of it comes into sight. */
  tell(...children: Child[]): void {
    fill(this.root, ...children).firstElementChild?.scrollIntoView({ block: 'nearest' });
  }

  /** What was said of one run or file is not shown beside another. Returns whether this is another. */
  setSubject(subject: string): boolean {
    if (subject === this.subject) return false;
    this.subject = subject;
    this.tell();
    return true;
  }

  /** One action at a time. Its result is told once `reload` has drawn what it changed. */
  async act(work: () => Promise<Child[]>, reload: () => Promise<unknown>): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    const { subject } = this;
    const result = await work().catch((error: unknown) => [fault(error)]);
    await reload();
    this.isBusy = false;
    if (subject === this.subject) this.tell(...result);
  }

  undoOrRedo(direction: Direction, target: UndoTarget, reload: () => Promise<unknown>): Promise<void> {
    return this.act(async () => outcomeNodes(direction, await api<Restored>(direction, {}, target)), reload);
  }

  undoButton(label: string, id: string, reload: () => Promise<unknown>): HTMLElement {
    return button(label, () => this.undoOrRedo('undo', { id }, reload));
  }
}

export function mergeNodes(merges: FileChange[]): Child[] {
  const intro = 'These files have changed since, in other lines. Those lines stay, and only this is taken back:';
  return merges.length > 0 ? [el('p', {}, intro), ...merges.map(fileCard)] : [];
}

function outcomeNodes(
  direction: Direction,
  { summary, outcome, conflicts, overrule, caution, merges }: Restored,
): Child[] {
  return [
    conflicts.length > 0
      ? note(
          'fault',
          `The ${direction} is not complete. It ${summary}, and leaves these alone:`,
          bullets(conflicts),
          overrule && `In a terminal, \`${overrule}\` overrules that.`,
        )
      : note('success', el('b', {}, `The ${direction} ${summary}. `), outcome),
    caution && note('warning', caution),
    ...mergeNodes(merges),
  ];
}
