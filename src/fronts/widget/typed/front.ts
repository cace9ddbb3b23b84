// The guard hardly ever draws, so it touches the terminal only when it must.
import type { Progress } from '../../../core/reporter.ts';
import type { World } from '../../../effects/world.ts';
import type { Decision, Front, Offer } from '../../../workflow/front.ts';
import type { ShellReport } from '../shell-report.ts';

/** Less than this is saved before a bar would be seen. */
const WORTH_A_BAR_BYTES = 30_000_000;

export class GuardFront {
  hasDrawn: () => boolean = () => false;
  private terminal: Promise<Front> | undefined;
  /** The shell whose editor still holds the line, if one does. */
  private readonly editor: string | undefined;
  private readonly report: ShellReport;

  constructor(editor: string | undefined, report: ShellReport) {
    this.editor = editor;
    this.report = report;
  }

  private async open(): Promise<Front> {
    // The shell discards stderr, so that a broken Drift cannot fill the screen.
    Object.defineProperty(process, 'stderr', { value: process.stdout });
    const { drawAfter, stepOffLine } = await import('../drawing.ts');
    this.hasDrawn = drawAfter(this.editor ? stepOffLine(this.editor, this.report) : '');
    const { terminalFront } = await import('../../terminal/terminal-front.ts');
    return terminalFront({ inLine: true });
  }

  private opened(): Promise<Front> {
    this.terminal ??= this.open();
    return this.terminal;
  }

  private async decide(offer: Offer, world: World): Promise<Decision> {
    const front = await this.opened();
    await front.showPlan(offer.proposal);
    if (offer.impact) await front.showImpact(offer.impact, world);
    return front.decide({ ...offer, confirmation: 'word', isFinal: true }, world);
  }

  around(quiet: Front): Front {
    let progress: Front['progress'] = quiet.progress;
    return {
      ...quiet,
      decide: (offer, world) => this.decide(offer, world),
      progress: (label, total): Progress => progress(label, total),
      showImpact: async ({ coverage }) => {
        if ((coverage.survey?.bytes ?? 0) > WORTH_A_BAR_BYTES) progress = (await this.opened()).progress;
      },
    };
  }
}
