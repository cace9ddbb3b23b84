// What stands under a command that may change something: its preview, its risk, and how far undo reaches.
import type { World } from '../../../effects/world.ts';
import type { Preview } from '../../../preview/preview.ts';
import type { Reason, Verdict } from '../../../safety/verdict.ts';
import type { Proposal } from '../../../workflow/front.ts';
import type { Impact } from '../../../workflow/impact.ts';
import { reasonText } from '../../wording/reasons.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';
import { previewRows, sandboxRows, undoText } from './impact.ts';
import { riskText, verdictRows } from './plan.ts';

/** With these, the usual panel has ten rows. */
const ROWS_OF_DETAIL = 5;

/** How many names of the preview, or lines of output, there is room for. */
export const roomUnder = ({ plan }: Proposal): number => ROWS_OF_DETAIL - (plan.commands[0]?.description ? 1 : 0);

/** It tells which files the command would change, which a complete preview does better. */
function isAboutFiles(reason: Reason): boolean {
  if (reason.kind === 'files') return !reason.supposing && !reason.elsewhere;
  return reason.kind === 'unknown-path' || reason.kind === 'unknown-matches';
}

/** The reasons that the preview leaves nothing to add to. */
export function reasonsToldBy(preview: Preview | undefined, { reasons }: Verdict): Reason[] {
  return preview?.incomplete.length === 0 && preview.items.length > 0 ? reasons.filter(isAboutFiles) : [];
}

export function whyRows(page: Output, reasons: readonly Reason[]): string[] {
  return page.field('Why', reasons.map(reasonText).map(oneLine));
}

/** `rows` is the room for the names of files. */
export function panelRows(page: Output, verdict: Verdict, impact: Impact, world: World, rows: number): string[] {
  const { preview, coverage } = impact;
  const told = reasonsToldBy(preview, verdict);
  const reasons = verdict.reasons.filter((reason) => !told.includes(reason));
  // The reasons say what it is that is not known.
  const isSaid = reasons.length > 0 && preview?.items.length === 0 && preview.incomplete.length > 0;
  const undo = undoText(page, coverage, world);
  return [
    ...(preview ? previewRows(page, preview, world, rows - 1, isSaid) : []),
    ...sandboxRows(page, coverage, world),
    ...(reasons.length > 0
      ? [...verdictRows(page, { ...verdict, reasons }), ...page.field('Undo', [undo])]
      : page.field('Risk', [`${riskText(page, verdict.risk)}. Undo ${undo}`])),
  ];
}
