import { commandsOf, type Plan } from '../../../core/plan.ts';
import { joinSteps } from '../../../effects/shell/syntax.ts';
import type { Verdict } from '../../../safety/verdict.ts';
import type { Proposal } from '../../../workflow/front.ts';
import { correctionText } from '../../wording/corrections.ts';
import { doubtText, NO_GOOD_ANSWER } from '../../wording/doubts.ts';
import { reasonText } from '../../wording/reasons.ts';
import { highlight } from '../highlight.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';

export function commandRows(page: Output, command: string, mark: string = '$'): string[] {
  return page.rows(highlight(command, page.paint), {
    label: `  ${page.paint.dim(mark)} `,
    indent: 3 + mark.length,
    code: true,
  });
}

export function stepRows(page: Output, { commands }: Plan): string[] {
  return commands.flatMap(({ command, description }, index) => {
    const mark = commands.length > 1 ? String(index + 1) : '$';
    return [
      ...commandRows(page, command, mark),
      ...(description ? page.rows(page.paint.dim(oneLine(description)), { indent: 3 + mark.length }) : []),
    ];
  });
}

export function riskText({ paint: { green, yellow, red } }: Output, risk: Verdict['risk']): string {
  return { low: green, medium: yellow, high: red.bold, blocked: red.bold.inverse }[risk](risk);
}

export function verdictRows(page: Output, { risk, reasons }: Verdict): string[] {
  const [first = '', ...rest] = reasons.map((reason) => oneLine(reasonText(reason)));
  return page.field('Risk', [`${riskText(page, risk)}: ${first}`, ...rest]);
}

function doubtRows(page: Output, { notes }: Proposal): string[] {
  const doubts = notes?.doubts.map(doubtText).map(oneLine) ?? [];
  return notes?.hasFailed
    ? page.field('Failed:', [...doubts, NO_GOOD_ANSWER], page.paint.red)
    : page.field('Doubt:', doubts, page.paint.yellow);
}

export function noteRows(page: Output, proposal: Proposal): string[] {
  const { notes, runnerUp } = proposal;
  const { source, corrections = [] } = notes ?? {};
  return [
    ...page.field('From', source ? [oneLine(source)] : []),
    ...page.field('Mended', corrections.map(correctionText).map(oneLine)),
    ...doubtRows(page, proposal),
    ...page.field('Or else', runnerUp ? [oneLine(joinSteps(commandsOf(runnerUp.plan)))] : []),
  ];
}
