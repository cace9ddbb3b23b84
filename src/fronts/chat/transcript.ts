// The agent's events as rows: what is finished goes to the scrollback, and the rest is live.
import { stripVTControlCharacters } from 'node:util';
import type { AgentEvent, Board, Edit, StepStatus, ToolStep } from '../../agent/events.ts';
import { toolTitle } from '../../agent/events.ts';
import { clipped, count } from '../../core/words.ts';
import type { World } from '../../effects/world.ts';
import { highlight } from '../terminal/highlight.ts';
import type { Output } from '../terminal/output.ts';
import { SPINNER } from '../terminal/screen.ts';
import { oneLine, readable } from '../terminal/text.ts';
import type { ChangesView } from '../terminal/turn-commands.ts';
import { diffRows } from '../terminal/views/diff.ts';
import { changesRows, undoRows } from '../terminal/views/undo.ts';
import { fitted, markdownRows } from './pi-tui.ts';
import type { Viewport } from './viewport.ts';

const LONGEST_TITLE = 200;
const OUTPUT_ROWS = 8;
const PLAN_ROWS = 6;
const INNER_ROWS = 3;
const KEPT_OUTPUT = 8000;
const MARKS: Record<StepStatus, [string, 'dim' | 'cyan' | 'green' | 'red' | 'yellow']> = {
  waiting: ['○', 'dim'],
  running: ['', 'cyan'],
  done: ['✓', 'green'],
  failed: ['✗', 'red'],
  declined: ['–', 'yellow'],
  blocked: ['⊘', 'red'],
};

export const spinner = (): string => SPINNER.charAt(Math.floor(Date.now() / 80) % SPINNER.length);

export function editRows(page: Output, { path, before, after }: Edit): string[] {
  const sides = [before ?? '', after].map((text) => Buffer.from(text.replaceAll('\r\n', '\n'))) as [Buffer, Buffer];
  return diffRows(page, [before === undefined ? undefined : path, path], sides).map((row) => `    ${row}`);
}

export function stepTitle({ paint }: Output, { tool, subject }: ToolStep, most: number = LONGEST_TITLE): string {
  return tool === 'shell'
    ? `${paint.dim('$')} ${highlight(clipped(subject, most), paint).replaceAll('\n', paint.dim(' ↵ '))}`
    : `${paint.bold(oneLine(toolTitle(tool)))} ${oneLine(clipped(subject, most))}`.trimEnd();
}

export function stepLine(page: Output, step: ToolStep): string {
  const [mark, colour] = MARKS[step.status];
  const ending = step.outcome ?? (/declined|blocked/.test(step.status) ? step.status : '');
  return `${page.paint[colour](mark || spinner())} ${stepTitle(page, step)}${ending && page.paint.dim(` · ${oneLine(ending)}`)}`;
}

/** A sub-agent shows its last few steps while it works, and all of them if it did not succeed. */
function innerSteps({ status, inner = [] }: ToolStep): ToolStep[] {
  return status === 'running' ? inner.slice(-INNER_ROWS) : status === 'done' ? [] : inner;
}

export function changesInRows(page: Output, world: World, print: (rows: string[]) => void): ChangesView {
  return {
    restorations: (views) => print(undoRows(page, views, world)),
    changes: (changes) => print(['', ...[...changesRows(page, changes, world)].flat()]),
  };
}

export function listingRows(page: Output, title: string, rows: readonly [string, string][]): string[] {
  const column = Math.min(Math.max(...rows.map(([name]) => name.length)), page.width / 2) + 2;
  return [
    ...page.rows(oneLine(title)),
    ...rows.flatMap(([name, about]) =>
      page.rows(oneLine(about), {
        label: `  ${page.paint.bold(`${oneLine(name)} `.padEnd(column))}`,
        indent: Math.floor(column) + 2,
      }),
    ),
  ].map((row) => row.trimEnd());
}

/** Where the last finished block of markdown ends. What follows may still change its shape. */
function settledLength(text: string): number {
  const breaks = [...text.matchAll(/\n\n+(?=[^\s\d*+-])/g)].map((found) => found.index + found[0].length);
  return breaks.findLast((at) => (text.slice(0, at).match(/^\s*(```|~~~)/gm)?.length ?? 0) % 2 === 0) ?? 0;
}

export class Transcript {
  private readonly viewport: Viewport;
  private readonly page: Output;
  private thinking = '';
  private text = '';
  private printed = 0;
  private steps: ToolStep[] = [];
  private readonly outputs = new Map<string, { tail: string; lines: number }>();
  private edits: Edit[] = [];
  private tasks: Board['tasks'] = [];

  constructor(viewport: Viewport) {
    this.viewport = viewport;
    this.page = viewport.page;
  }

  take(event: AgentEvent): void {
    const { page } = this;
    if (event.type === 'user')
      this.viewport.print([
        '',
        ...page.rows(page.paint.bold(readable(event.text)), { label: page.paint.cyan('› '), code: true }),
      ]);
    else if (event.type === 'thinking') this.thinking = this.text ? '' : event.text;
    else if (event.type === 'text') this.stream(event.text, false);
    else if (event.type === 'replied') this.stream(this.text, true);
    else if (event.type === 'steps') this.update(event.steps, event.ended);
    else if (event.type === 'edited') this.edits.push(event.edit);
    else if (event.type === 'board') this.tasks = event.tasks;
    else if (event.type === 'listing') this.viewport.print(['', ...listingRows(page, event.title, event.rows)]);
    else if (event.type === 'tally')
      this.viewport.print([
        '',
        ...page.rows(
          page.paint.dim(oneLine(`${event.text}${event.paths.length > 0 ? ' /undo takes that back.' : ''}`)),
        ),
      ]);
    else if (event.type === 'output') {
      const { tail = '', lines = 0 } = this.outputs.get(event.id) ?? {};
      this.outputs.set(event.id, {
        tail: (tail + event.text).slice(-KEPT_OUTPUT),
        lines: lines + event.text.split('\n').length - 1,
      });
    } else if (event.type === 'notice' || event.type === 'error')
      this.viewport.print(['', ...page.rows(page.paint[event.type === 'error' ? 'red' : 'dim'](oneLine(event.text)))]);
    this.viewport.redraw();
  }

  get liveRows(): string[] {
    return [...this.thinkingRows(), ...this.textRows(this.text.slice(this.printed)), ...this.stepRows()];
  }

  /** The tasks around the first that is not done. A finished plan is not shown. */
  get planRows(): string[] {
    const {
      tasks,
      page: { paint },
    } = this;
    const next = tasks.findIndex(({ status }) => status !== 'done');
    const marks = { done: paint.green('✓'), started: paint.cyan('▸'), open: paint.dim('○') };
    const first = Math.max(Math.min(next - 1, tasks.length - PLAN_ROWS), 0);
    const rows = tasks.slice(first, first + PLAN_ROWS).map(({ text, status }) => `  ${marks[status]} ${oneLine(text)}`);
    const done = tasks.filter(({ status }) => status === 'done').length;
    return next < 0 ? [] : ['', paint.dim(`  The plan: ${done} of ${count(tasks.length, 'task')} done`), ...rows];
  }

  private thinkingRows(): string[] {
    const rows = this.thinking.trim() ? this.page.rows(readable(this.thinking.trim())) : [];
    return rows.length > 0 ? ['', ...rows.map((row) => this.page.paint.dim.italic(row))] : [];
  }

  private textRows(text: string): string[] {
    return text.trim() ? ['', ...markdownRows(text.trimEnd(), Math.min(this.page.width, 104), this.page.paint)] : [];
  }

  private stream(text: string, isWhole: boolean): void {
    const fresh = text.slice(this.printed);
    const settled = isWhole ? fresh : fresh.slice(0, settledLength(fresh));
    const rows = [...this.thinkingRows(), ...this.textRows(settled)];
    this.thinking = '';
    this.text = isWhole ? '' : text;
    this.printed = isWhole ? 0 : this.printed + settled.length;
    if (rows.length > 0) this.viewport.print(rows);
  }

  private update(steps: ToolStep[], ended: boolean): void {
    this.steps = steps;
    if (!ended) return;
    const rows = [...this.stepRows(), ...this.edits.flatMap((edit) => editRows(this.page, edit))];
    [this.steps, this.edits] = [[], []];
    this.outputs.clear();
    this.viewport.print(rows);
  }

  private outputRows(id: string): string[] {
    const { tail = '', lines = 0 } = this.outputs.get(id) ?? {};
    const all = stripVTControlCharacters(tail).trimEnd().split(/\r?\n/);
    // A progress bar writes its line again and again.
    const shown = all
      .slice(-OUTPUT_ROWS)
      .map((line) => readable(line.replace(/.*\r(?=.)/s, '')).replaceAll('\t', '  '));
    const hidden = Math.max(lines, all.length) - shown.length;
    return tail.trim()
      ? [...(hidden > 0 && all.length > OUTPUT_ROWS ? [`… ${count(hidden, 'earlier line')}`] : []), ...shown]
      : [];
  }

  /** The steps of one reply share a bracket. */
  private stepRows(): string[] {
    const { paint, width } = this.page;
    const rows = this.steps.flatMap((step) => {
      const [first = '', ...rest] = this.page.rows(stepLine(this.page, step), { indent: 4, code: true });
      return [
        first.slice(4),
        ...rest.map((row) => row.slice(2)),
        ...innerSteps(step).map((inner) => fitted(`    ${stepLine(this.page, inner)}`, width - 3)),
        ...this.outputRows(step.id).map((row) => fitted(paint.dim(`  ${row}`), width - 3)),
      ];
    });
    const edge = (index: number): string =>
      this.steps.length === 1 ? ' ' : paint.dim(index === 0 ? '┌' : index === rows.length - 1 ? '└' : '│');
    return rows.length > 0 ? ['', ...rows.map((row, index) => `${edge(index)} ${row}`)] : [];
  }
}
