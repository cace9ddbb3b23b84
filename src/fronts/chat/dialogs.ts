// What takes the editor's place while the user is asked something.

import type { ApprovalAnswers, ApprovalRequest, Inquiry } from '../../agent/events.ts';
import { listed } from '../../core/words.ts';
import type { World } from '../../effects/world.ts';
import { type Menu, meaningOf, menuItems } from '../terminal/keys.ts';
import type { Output } from '../terminal/output.ts';
import { oneLine, visible } from '../terminal/text.ts';
import { panelRows, reasonsToldBy, roomUnder, whyRows } from '../terminal/views/panel.ts';
import { commandRows, verdictRows } from '../terminal/views/plan.ts';
import { concernText } from '../wording/concerns.ts';
import { createEditor, keyIn } from './pi-tui.ts';
import { editRows, stepTitle } from './transcript.ts';

export interface Dialog<Answer> {
  rows(): string[];
  /** Returns the answer, once there is one. */
  take(data: string): Answer | undefined;
}

const MOST_ROWS = 10;

function moved(cursor: number, key: string | undefined, length: number): number {
  const by = key === 'j' || key === 'down' ? 1 : key === 'k' || key === 'up' ? -1 : 0;
  return Math.min(Math.max(cursor + by, 0), length - 1);
}

function listRows(page: Output, items: string[], cursor: number, keys: string[]): string[] {
  const { paint } = page;
  const first = Math.max(0, Math.min(cursor - MOST_ROWS / 2, items.length - MOST_ROWS));
  const rows = items.map((item, index) => `${index === cursor ? paint.cyan('❯') : ' '} ${item}`);
  const place = items.length > MOST_ROWS ? [paint.dim(`${cursor + 1} of ${items.length}`)] : [];
  return [
    ...rows.slice(first, first + MOST_ROWS),
    `  ${[...place, ...(items.length > 1 ? [`${paint.bold('j/k')} ${paint.dim('move')}`] : []), ...keys].join('  ')}`,
  ];
}

/** All of a request, for the scrollback: the list below it has only a row for each. */
export function requestRows(
  page: Output,
  { step, concern, proposal, impact, edit, agent }: ApprovalRequest,
  mark: string,
  world: World,
): string[] {
  // An edit's diff says what its reasons would.
  const verdict =
    proposal && (edit && proposal.verdict.risk !== 'high' ? { ...proposal.verdict, reasons: [] } : proposal.verdict);
  return [
    '',
    ...(agent ? page.rows(`The sub-agent ${page.paint.bold(oneLine(agent))} asks:`) : []),
    ...(step.tool === 'shell'
      ? commandRows(page, step.subject, mark)
      : page.rows(stepTitle(page, step, Number.POSITIVE_INFINITY), {
          label: `  ${page.paint.dim(mark)} `,
          indent: 3 + mark.length,
        })),
    ...(edit ? editRows(page, edit) : []),
    ...(verdict && impact ? panelRows(page, verdict, impact, world, roomUnder(proposal)) : []),
    ...(verdict && !impact ? verdictRows(page, verdict) : []),
    ...page.field('Caution', concern ? [oneLine(concernText(concern))] : [], page.paint.yellow),
  ];
}

/** What is not approved by the time of Enter does not run. */
export function approvalDialog(page: Output, requests: ApprovalRequest[]): Dialog<ApprovalAnswers> {
  const { green, red, dim } = page.paint;
  const marks = { y: green('[y]'), n: red('[n]'), '+': green('[+]') };
  const verdicts = new Array<keyof typeof marks | undefined>(requests.length).fill(undefined);
  const isSingle = requests.length === 1;
  const idsWith = (...wanted: string[]): string[] =>
    requests.flatMap(({ step }, index) => (wanted.includes(verdicts[index] ?? '') ? step.id : []));
  let cursor = 0;
  let explains = false;
  return {
    rows() {
      const items = requests.map(({ step, agent }, index) => {
        const verdict = verdicts[index];
        return `${verdict ? marks[verdict] : dim('[ ]')} ${isSingle ? '' : dim(`${index + 1} `)}${agent ? `${oneLine(agent)}: ` : ''}${stepTitle(page, step)}`;
      });
      const kinds = requests[cursor]?.always?.map((kind) => `"${oneLine(kind)}"`);
      const { proposal, impact } = requests[cursor] as ApprovalRequest;
      const reasons = proposal ? reasonsToldBy(impact?.preview, proposal.verdict) : [];
      const menu: Menu = {
        yes: 'approve',
        no: 'decline',
        ...(!isSingle && { 'yes to all': 'all', 'no to all': 'none', take: 'go' }),
        explain: reasons.length > 0 && !explains ? 'explain' : undefined,
        cancel: 'cancel',
      };
      const always = kinds
        ? menuItems(page, { always: `approve, and always allow ${listed(kinds)} in this project` })
        : [];
      return [
        ...(explains ? whyRows(page, reasons) : []),
        '',
        ...listRows(page, items, cursor, menuItems(page, menu)),
        ...always.map((item) => `  ${item}`),
      ];
    },
    take(data) {
      const key = keyIn(data)?.replace(/^shift\+([a-z])$/, (_, letter: string) => letter.toUpperCase());
      const meaning = meaningOf(key);
      const decides = key === 'y' || key === 'n' || (key === '+' && requests[cursor]?.always !== undefined);
      // Any other letter means that the user is typing a word, such as "wait".
      if (/^[^jkynYN+?]$/.test(key ?? '')) verdicts.fill(undefined);
      if (meaning === 'yes to all' || meaning === 'no to all') verdicts.fill(meaning === 'yes to all' ? 'y' : 'n');
      if (decides) verdicts[cursor] = key;
      explains ||= meaning === 'explain';
      cursor = moved(cursor, decides ? 'j' : key, requests.length);
      const isDone = (key === 'enter' || (isSingle && decides)) && verdicts.some(Boolean);
      return isDone ? { approved: idsWith('y', '+'), always: idsWith('+') } : undefined;
    },
  };
}

/** Answers with the indexes of the chosen options. */
export function choiceDialog(page: Output, title: string, options: string[], many: boolean): Dialog<number[]> {
  const chosen = new Set<number>();
  let cursor = 0;
  return {
    rows() {
      const box = (index: number): string =>
        many ? (chosen.has(index) ? page.paint.green('[x] ') : page.paint.dim('[ ] ')) : '';
      const items = options.map((option, index) => box(index) + oneLine(option));
      const marks = many ? [`${page.paint.bold('space')} ${page.paint.dim('mark')}`] : [];
      const keys = [...marks, ...menuItems(page, { take: many ? 'go' : 'choose', cancel: 'cancel' })];
      return ['', ...page.rows(page.paint.bold(visible(title))), ...listRows(page, items, cursor, keys)];
    },
    take(data) {
      const key = keyIn(data);
      cursor = moved(cursor, key, options.length);
      if (key === 'space' && !chosen.delete(cursor)) chosen.add(cursor);
      return key === 'enter' ? (many ? [...chosen].sort((a, b) => a - b) : [cursor]) : undefined;
    },
  };
}

export function inquiryDialog(page: Output, { question, kind, options }: Inquiry, place: string): Dialog<string> {
  if (kind !== 'text') {
    const choice = choiceDialog(page, place + question, options, kind === 'many');
    return {
      rows: choice.rows,
      take: (data) =>
        choice
          .take(data)
          ?.map((index) => options[index])
          .join(', '),
    };
  }
  const editor = createEditor(
    page.paint,
    () => {},
    () => [],
  );
  let answer: string | undefined;
  editor.onSubmit = (text) => {
    answer = text;
  };
  return {
    rows: () => ['', ...page.rows(page.paint.bold(visible(place + question))), ...editor.render(page.width)],
    take(data) {
      editor.handleInput(data);
      return answer;
    },
  };
}
