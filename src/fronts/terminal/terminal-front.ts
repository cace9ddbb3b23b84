import { DriftError, EXIT } from '../../core/errors.ts';
import type { Progress } from '../../core/reporter.ts';
import { hasTerminal } from '../../runner/terminal.ts';
import type { Front, Proposal } from '../../workflow/front.ts';
import type { Output } from './output.ts';
import type { Screen } from './screen.ts';
import { oneLine } from './text.ts';

export interface TerminalOptions {
  yes?: boolean;
  verbose?: boolean;
  /** The plan is the result, as in a dry run, and so belongs on stdout. */
  planToStdout?: boolean;
  /** A shell widget is waiting for the command. */
  inLine?: boolean;
}

const FIFTHS = 5;

/** Without a terminal, progress is a line for each fifth of a long wait. */
function plainProgress(label: string, say: (text: string) => void, total: number): Progress {
  const started = Date.now();
  let said = 0;
  return {
    update(done) {
      const fifths = Math.floor((FIFTHS * done) / (total || 1));
      if (fifths <= said || Date.now() - started < 2000) return;
      said = fifths;
      say(`${label}: ${(100 * fifths) / FIFTHS}%`);
    },
    end: () => {},
  };
}

/** The command line as a front end. In a script it loads no drawing code until there is a plan to show. */
export async function terminalFront({
  yes,
  verbose,
  planToStdout,
  inLine = false,
}: TerminalOptions = {}): Promise<Front> {
  const interactive = process.stderr.isTTY === true && hasTerminal();
  const screen: Screen | undefined = process.stderr.isTTY ? new (await import('./screen.ts')).Screen() : undefined;
  /** While the keys are shown, a notice from a further attempt would be drawn over. */
  let held: string[] | undefined;
  let shown: Proposal | undefined;
  let hasPrinted = false;
  const notice = (text: string): void => {
    hasPrinted = true;
    if (held) held.push(text);
    else if (screen) screen.notice(oneLine(text));
    else process.stderr.write(`${oneLine(text)}\n`);
  };
  const pageOn = async (stream: NodeJS.WriteStream): Promise<Output> =>
    new (await import('./output.ts')).Output(stream);
  const planPage = (): Promise<Output> => pageOn(planToStdout ? process.stdout : process.stderr);
  const confirm = async (question: string): Promise<boolean> =>
    (await import('./questions.ts')).confirm(await pageOn(process.stderr), question);

  return {
    interactive,
    showsUpdates: interactive && process.env.TERM !== 'dumb',
    notice,
    confirm,
    detail: (text) => verbose && notice(text),
    progress: (label, total, noun) => screen?.progress(label, total, noun) ?? plainProgress(label, notice, total),
    drafting: (command) => screen?.drafting(command),
    async agreeToDownload(question) {
      if (yes) return notice(`${question} Yes (--yes).`);
      if (!interactive)
        throw new DriftError(`${question} There is no terminal to ask on.`, 'Add --yes to agree.', EXIT.refused);
      if (!(await confirm(question)))
        throw new DriftError(
          'Nothing was downloaded.',
          'DRIFT_ENDPOINT names a model server to use instead.',
          EXIT.refused,
        );
    },
    async showPlan(proposal) {
      const { plan, verdict } = proposal;
      const [page, { noteRows, stepRows, verdictRows }] = [await planPage(), await import('./views/plan.ts')];
      // The error that follows a blocked plan says what can be done about it.
      const told = { ...verdict, reasons: verdict.reasons.filter(({ rule }) => rule !== 'blocked') };
      const getsPreview = verdict.risk !== 'blocked' && !verdict.readOnly && !proposal.notes?.hasFailed;
      page.print([
        ...(hasPrinted && page.stream.isTTY ? [''] : []),
        ...stepRows(page, plan),
        ...noteRows(page, proposal),
        ...(getsPreview ? [] : verdictRows(page, told)),
      ]);
      [shown, hasPrinted] = [proposal, true];
    },
    async showImpact(impact, world) {
      const [page, { panelRows, roomUnder }] = [await planPage(), await import('./views/panel.ts')];
      if (shown) page.print(panelRows(page, shown.verdict, impact, world, planToStdout ? 50 : roomUnder(shown)));
    },
    async showOutput({ readOutput }) {
      const [page, output] = [await planPage(), await readOutput?.()];
      if (output) page.print((await import('./views/output.ts')).outputRows(page, output));
    },
    answer: async (question) => (await import('./questions.ts')).answer(await pageOn(process.stderr), question),
    async decide(offer, world) {
      const page = await pageOn(process.stderr);
      const notices: string[] = [];
      held = notices;
      const decision = await (await import('./decide.ts')).decide(page, offer, world, inLine).finally(() => {
        held = undefined;
        notices.forEach(notice);
      });
      if (decision.action === 'run' && !inLine) page.print(['']);
      return decision;
    },
  };
}
