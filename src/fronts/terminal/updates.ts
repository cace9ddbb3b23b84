// What becomes known while a plan waits for a key: a read's output, and the model's further attempts.
import { commandsOf } from '../../core/plan.ts';
import { joinSteps } from '../../effects/shell/syntax.ts';
import type { ReadOutput } from '../../preview/read-output.ts';
import type { Offer, Proposal } from '../../workflow/front.ts';
import { doubtText } from '../wording/doubts.ts';
import type { Output } from './output.ts';
import { oneLine } from './text.ts';
import { outputRows } from './views/output.ts';
import { roomUnder } from './views/panel.ts';

/** These only add rows and a key. The command that a key runs stays the one that is shown. */
export class Updates {
  /** The offer, with the other answer once there is one. */
  offer: Offer;
  private readonly shown: Proposal;
  private readonly stopper = new AbortController();
  private output: ReadOutput | undefined;
  private hasStarted = false;
  private onChange = (): void => {};

  constructor(offer: Offer) {
    this.offer = offer;
    this.shown = offer.proposal;
  }

  /** Call it once keys are read, so that none is lost while the work starts. */
  watch(onChange: () => void): void {
    this.onChange = onChange;
    if (this.hasStarted) return;
    this.hasStarted = true;
    void this.offer.readOutput?.(this.stopper.signal).then((output) => {
      this.output = output;
      this.onChange();
    });
    void this.shown.further?.settled.then((proposal) => {
      this.offer = { ...this.offer, proposal };
      this.onChange();
    });
  }

  unwatch(): void {
    this.onChange = () => {};
  }

  stop(): void {
    this.stopper.abort();
  }

  rows(page: Output): string[] {
    const output =
      this.output && !this.shown.notes?.hasFailed ? outputRows(page, this.output, roomUnder(this.shown)) : [];
    return [...output, ...this.furtherRows(page)];
  }

  private furtherRows(page: Output): string[] {
    if (!this.shown.further) return [];
    const { further, runnerUp, notes } = this.offer.proposal;
    if (further)
      return page.field('Waiting', [
        'Drift is still checking, and may ask the model again. You need not wait for that.',
      ]);
    const [before = [], now = []] = [this.shown.notes, notes].map((some) => some?.doubts.map(doubtText));
    const other = runnerUp ? [oneLine(joinSteps(commandsOf(runnerUp.plan)))] : [];
    return [
      ...page.field('Doubt:', now.filter((doubt) => !before.includes(doubt)).map(oneLine), page.paint.yellow),
      ...page.field('Agreed', now.length < before.length ? ['Asked again, the model came to the same result.'] : []),
      ...(runnerUp?.notes?.isBetter ? page.field('Better', other, page.paint.green) : page.field('Or else', other)),
    ];
  }
}
