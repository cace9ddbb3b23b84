// The agent's events and questions, as the page is sent them.

import { stripVTControlCharacters } from 'node:util';
import { type AgentEvent, type ApprovalRequest, type Edit, type ToolStep, toolTitle } from '../../agent/events.ts';
import { capitalised, count } from '../../core/words.ts';
import type { World } from '../../effects/world.ts';
import { isInGit } from '../../preview/preview.ts';
import { readable, visible } from '../terminal/text.ts';
import type { ChangesView } from '../terminal/turn-commands.ts';
import { overviewOf } from '../terminal/views/changes.ts';
import { previewHeadline } from '../terminal/views/impact.ts';
import { concernText } from '../wording/concerns.ts';
import { coverageText, previewLimitText } from '../wording/limits.ts';
import { reasonText } from '../wording/reasons.ts';
import type { FileChange, RequestView, StepView, ToPage } from './protocol.ts';
import { fileChange, filesOf } from './side-by-side.ts';
import { restoredView } from './undo.ts';

const MOST_PREVIEWED = 12;

const stepView = (step: ToolStep): StepView => ({
  ...step,
  title: visible(toolTitle(step.tool)),
  subject: visible(step.subject),
  inner: step.inner?.map(stepView),
});

function editView({ path, before, after }: Edit, world: World): FileChange {
  return fileChange(
    { path, status: before === undefined ? 'created' : 'changed' },
    [Buffer.from(before ?? ''), Buffer.from(after)],
    world,
  );
}

export function requestView(
  { step, concern, proposal, impact, edit, agent, always }: ApprovalRequest,
  world: World,
): RequestView {
  const preview = impact?.preview;
  const { risk, reasons = [] } = proposal?.verdict ?? {};
  const { headline, source } = preview ? previewHeadline(preview) : {};
  const facts: [string, string | undefined][] = [
    ['Risk', edit && risk !== 'high' ? undefined : reasons.map(reasonText).join(' ')],
    ['Caution', concern && concernText(concern)],
    ['Preview', headline && `${headline} ${source}`],
    ['Incomplete', preview?.incomplete.map((limit) => previewLimitText(limit, world)).join(' ')],
    ['Undo', impact && coverageText(impact.coverage, world)],
  ];
  const previewed = (preview?.items ?? []).filter((item) => !isInGit(item)).slice(0, MOST_PREVIEWED);
  return {
    step: stepView(step),
    risk,
    agent: agent && visible(agent),
    always: always?.map(visible),
    facts: facts.flatMap(([label, text]): RequestView['facts'] => (text ? [[label, visible(text)]] : [])),
    files: edit ? [editView(edit, world)] : previewed.map((item) => fileChange(item, item.contents, world)),
  };
}

export function changesOnPage(world: World, tell: (message: ToPage) => void): ChangesView {
  const show = (texts: (string | false | undefined)[], files: FileChange[]): void => {
    tell({ type: 'notice', text: texts.filter(Boolean).join(' ') });
    for (const file of files) tell({ type: 'edited', file });
  };
  return {
    restorations(views) {
      const { summary, conflicts, caution, merges } = restoredView(views, views[0]?.direction ?? 'undo', world);
      show([`This ${summary}.`, conflicts.length > 0 && `It leaves alone ${conflicts.join('; ')}.`, caution], merges);
    },
    changes(changes) {
      const { own, summary, gitSummary } = overviewOf(changes);
      const { files, more } = filesOf(own, world);
      show(
        [
          `${capitalised(summary)}.`,
          ...gitSummary.map(visible),
          more > 0 && `${count(more, 'path is', 'paths are')} not shown.`,
        ],
        files,
      );
    },
  };
}

export function eventView(event: AgentEvent, world: World): ToPage {
  switch (event.type) {
    case 'steps':
    case 'delegated':
      return { ...event, steps: event.steps.map(stepView) };
    case 'edited':
      return { type: 'edited', file: editView(event.edit, world) };
    case 'output':
      return { ...event, text: readable(stripVTControlCharacters(event.text)) };
    default:
      return JSON.parse(JSON.stringify(event, (_key, value) => (typeof value === 'string' ? readable(value) : value)));
  }
}
