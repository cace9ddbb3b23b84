// What takes the editor's place while the user is asked something.
import type { Inquiry, Request } from '../../agent/events.ts';
import type { World } from '../../effects/world.ts';
import { outlookRows } from '../terminal/outlook-view.ts';
import type { Page } from '../terminal/page.ts';
import { commandRows, verdictRows } from '../terminal/plan-view.ts';
import { oneLine, visible } from '../terminal/text.ts';
import { createEditor, keyIn } from './toolkit.ts';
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

function listRows({ paint }: Page, items: string[], cursor: number, keys: string): string[] {
  const first = Math.max(0, Math.min(cursor - MOST_ROWS / 2, items.length - MOST_ROWS));
  const rows = items.map((item, index) => `${index === cursor ? paint.cyan('❯') : ' '} ${item}`);
  const place = items.length > MOST_ROWS ? `${cursor + 1} of ${items.length} · ` : '';
  return [...rows.slice(first, first + MOST_ROWS), paint.dim(`  ${place}${keys}`)];
}

/** All of a request, for the scrollback: the list below it has only a row for each. */
export function requestRows(
  page: Page,
  { step, concern, proposal, outlook, edit }: Request,
  mark: string,
  world: World,
): string[] {
  const isPlainEdit = edit && proposal?.verdict.risk !== 'high';
  return [
    '',
    ...(step.tool === 'shell'
      ? commandRows(page, step.subject, mark)
      : page.rows(stepTitle(page, step), { label: `  ${page.paint.dim(mark)} `, indent: 3 + mark.length })),
    ...(edit ? editRows(page, edit) : []),
    ...(proposal && !isPlainEdit ? verdictRows(page, proposal.verdict) : []),
    ...page.field('Asked', concern ? [oneLine(concern)] : [], page.paint.yellow),
    ...(outlook ? outlookRows(page, edit ? { ...outlook, preview: undefined } : outlook, world) : []),
  ];
}

/** What is not approved by the time of Enter does not run. */
export function approvalDialog(page: Page, requests: Request[]): Dialog<string[]> {
  const { green, red, dim } = page.paint;
  const verdicts = new Array<boolean | undefined>(requests.length).fill(undefined);
  const isSingle = requests.length === 1;
  let cursor = 0;
  return {
    rows() {
      const items = requests.map(({ step }, index) => {
        const mark = verdicts[index] === undefined ? dim('[ ]') : verdicts[index] ? green('[y]') : red('[n]');
        return `${mark} ${isSingle ? '' : dim(`${index + 1} `)}${stepTitle(page, step)}`;
      });
      const keys = isSingle
        ? 'y approve · n decline · esc cancel'
        : 'j/k move · y/n decide · a all · r none · enter go · esc cancel';
      return ['', ...listRows(page, items, cursor, keys)];
    },
    take(data) {
      const key = keyIn(data);
      // Any other letter means that the user is typing a word, such as "wait".
      if (/^[^jkynar]$/.test(key ?? '')) verdicts.fill(undefined);
      if (key === 'a' || key === 'r') verdicts.fill(key === 'a');
      if (key === 'y' || key === 'n') verdicts[cursor] = key === 'y';
      cursor = moved(cursor, key === 'y' || key === 'n' ? 'j' : key, requests.length);
      const isDone =
        (key === 'enter' || (isSingle && (key === 'y' || key === 'n'))) &&
        verdicts.some((verdict) => verdict !== undefined);
      return isDone ? requests.flatMap(({ step }, index) => (verdicts[index] ? [step.id] : [])) : undefined;
    },
  };
}

/** Answers with the indexes of the chosen options. */
export function choiceDialog(page: Page, title: string, options: string[], many: boolean): Dialog<number[]> {
  const chosen = new Set<number>();
  let cursor = 0;
  return {
    rows() {
      const box = (index: number): string =>
        many ? (chosen.has(index) ? page.paint.green('[x] ') : page.paint.dim('[ ] ')) : '';
      const items = options.map((option, index) => box(index) + oneLine(option));
      const keys = `j/k move · ${many ? 'space mark · enter go' : 'enter choose'} · esc cancel`;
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

export function inquiryDialog(page: Page, { question, kind, options }: Inquiry, place: string): Dialog<string> {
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
