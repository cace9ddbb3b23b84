// One run or turn with its changes, and the ways back from it. A button is drawn with the changes that it acts on.
import type { Direction } from '../../../core/direction.ts';
import type { Reach, RunChanges, RunSummary, TimelineRow, UndoPlan, UndoTarget } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { badge, bullets, button, type Child, el, fault, fill, note } from './dom.ts';
import { api } from './server.ts';
import { mergeNodes, Status } from './status.ts';

const COMMANDS_SHOWN = 12;

export const dayOf = ({ timestamp }: RunSummary): string =>
  new Date(timestamp).toDateString() === new Date().toDateString()
    ? 'Today'
    : new Date(timestamp).toLocaleDateString(undefined, { dateStyle: 'full' });
export const timeOf = ({ timestamp }: RunSummary): string =>
  new Date(timestamp).toLocaleTimeString(undefined, { timeStyle: 'short' });
const whoOf = ({ by }: RunSummary): string => by ?? 'in the chat';
export const turnTitle = (turn: TimelineRow): string => turn.query || `A turn ${whoOf(turn)}`;
export const callsOf = ({ calls = [], ...turn }: TimelineRow): string =>
  `${calls.length} ${calls.length === 1 ? 'call' : 'calls'} ${whoOf(turn)}`;

export function badges({ executed, exit_code: code, undo }: RunSummary): Child[] {
  return [
    !executed && badge('not run'),
    executed && code !== null && code !== 0 && badge(`exit ${code}`, 'failed'),
    undo && badge(undo),
  ];
}

const can = ({ undo }: RunSummary, direction: Direction): boolean =>
  undo === 'partly undone' || undo === (direction === 'undo' ? 'undoable' : 'undone');

function whyNoChanges({ executed, undo }: RunSummary): string {
  if (!executed) return 'It was not run.';
  if (undo === 'no changes') return 'It changed no file.';
  if (undo === 'running') return 'It is still running.';
  return undo ? 'The copies for its undo are gone.' : 'Nothing was saved for undo.';
}

function heading(row: TimelineRow): Child[] {
  const { calls, query, command, by, duration_ms: ms } = row;
  const facts = [
    `${dayOf(row)}, ${timeOf(row)}`,
    row.folder,
    ...(calls ? [callsOf(row)] : [by, ms !== undefined && `${(ms / 1000).toFixed(2)} s`]),
    row.id.slice(0, 8),
  ];
  const commands = calls?.map((call) => call.command).reverse() ?? [command];
  return [
    el('h2', {}, calls ? turnTitle(row) : query && query !== command ? query : `A command ${by ?? 'of your own'}`),
    el('pre', calls ? 'command brief' : 'command', commands.join('\n')),
    el(
      'p',
      'meta',
      !calls && badge(`${row.risk} risk`, row.risk),
      ...badges(row),
      el('span', {}, facts.filter(Boolean).join(' · ')),
    ),
  ];
}

function changeNodes({ id, calls }: TimelineRow, { summary, leftOut, files, more }: RunChanges): Child[] {
  return [
    el('h3', {}, summary),
    ...leftOut.map((text) => note('warning', `Undo leaves out ${text}.`)),
    ...files.map(fileCard),
    more > 0 &&
      el('p', 'muted', `There are ${more} more. \`drift diff ${calls ? '--turn ' : ''}${id.slice(0, 8)}\` lists them.`),
  ];
}

export class RunDetail {
  private readonly head = el('div');
  private readonly actions = el('div', 'actions');
  private readonly status = new Status();
  private readonly body = el('div', 'changes');
  readonly root = el(
    'article',
    { className: 'detail', tabIndex: 0, ariaLabel: 'The chosen run' },
    ...[this.head, this.actions, this.status.root, this.body],
  );
  private readonly reload: () => Promise<unknown>;
  private shown: { row: TimelineRow | undefined; drawn: Promise<void>; hasFailed?: boolean } | undefined;

  constructor(reload: () => Promise<unknown>) {
    this.reload = reload;
  }

  show(row: TimelineRow | undefined): Promise<void> {
    const isSame = JSON.stringify(row) === JSON.stringify(this.shown?.row);
    if (this.shown && isSame && !this.shown.hasFailed) return this.shown.drawn;
    if (this.status.setSubject(row?.key ?? '')) {
      for (const part of [this.actions, this.body]) fill(part);
      this.root.scrollTop = 0;
    }
    // What was said before a terminal changed the run no longer holds.
    if (!isSame) this.status.tell();
    fill(this.head, ...(row ? heading(row) : []));
    this.shown = { row, drawn: Promise.resolve().then(() => row && this.draw(row)) };
    return this.shown.drawn;
  }

  /** A key presses the button, so it can do nothing that is not on the screen. */
  async press(key: string): Promise<void> {
    const { shown } = this;
    await shown?.drawn;
    if (shown === this.shown) this.actions.querySelector<HTMLElement>(`[aria-keyshortcuts="${key}"]`)?.click();
  }

  private async draw(row: TimelineRow): Promise<void> {
    const { shown } = this;
    const query = { id: row.id, ...(row.calls && { reach: 'turn' }) };
    const hasChanges = can(row, 'undo') || can(row, 'redo');
    const changes = hasChanges ? await api<RunChanges>('changes', query).catch((error: Error) => error) : undefined;
    if (!shown || this.shown?.row !== row) return;
    shown.hasFailed = changes instanceof Error;
    const isLoaded = changes && !(changes instanceof Error);
    fill(this.actions, ...(isLoaded ? this.buttons(row, changes) : []));
    fill(
      this.body,
      ...(isLoaded ? changeNodes(row, changes) : [changes ? fault(changes) : el('p', 'empty', whyNoChanges(row))]),
    );
  }

  private buttons(row: TimelineRow, { runs, group, needsGroup }: RunChanges): Child[] {
    const { id, calls } = row;
    const own: UndoTarget = calls ? { id, reach: 'turn', runs } : { id };
    const restore = (direction: Direction, target: UndoTarget) => (): Promise<void> =>
      this.status.undoOrRedo(direction, target, this.reload);
    const keyed = (key: string, node: HTMLElement): HTMLElement => Object.assign(node, { ariaKeyShortcuts: key });
    const redo = restore('redo', group ? { id, reach: 'group', runs: group } : own);
    return [
      can(row, 'undo') && keyed('u', button('Undo', restore('undo', own), 'primary', 'restore')),
      can(row, 'redo') &&
        keyed('r', button(group ? `Redo all ${group.length} runs` : 'Redo', redo, 'primary', 'restore')),
      can(row, 'redo') && group && !needsGroup && button('Redo only this', restore('redo', own)),
      can(row, 'undo') && row.turn && !calls && button('Undo the whole turn', () => this.offer(id, 'turn')),
      can(row, 'undo') &&
        keyed(
          'b',
          button('Go back to before this', () => this.offer(id, 'later')),
        ),
    ];
  }

  private async offer(id: string, reach: Reach): Promise<void> {
    const { status } = this;
    const cancel = (): void => {
      status.tell();
      this.actions.querySelector('button')?.focus();
    };
    const question = ({ runs, summary, cautions, merges, refusal }: UndoPlan): HTMLElement => {
      if (refusal) return note('fault', refusal, bullets(cautions));
      const undo = (): Promise<void> =>
        status.undoOrRedo('undo', { id, reach, runs: runs.map((run) => run.id) }, this.reload);
      return el(
        'div',
        { className: 'question', role: 'group', ariaLabel: 'Confirmation' },
        el('p', {}, `Undoing ${runs.length === 1 ? 'this run' : `these ${runs.length} runs`} ${summary}.`),
        ...runs.slice(0, COMMANDS_SHOWN).map(({ command }) => el('pre', 'command brief', command)),
        runs.length > COMMANDS_SHOWN && el('p', 'muted', `There are ${runs.length - COMMANDS_SHOWN} more.`),
        cautions.length > 0 && note('warning', bullets(cautions)),
        ...mergeNodes(merges),
        el(
          'div',
          'actions',
          button(runs.length === 1 ? 'Undo it' : 'Undo them', undo, 'primary'),
          button('Cancel', cancel),
        ),
      );
    };
    await status.act(
      async () => [question(await api<UndoPlan>('undo-plan', { id, reach }))],
      async () => {},
    );
    if (status.root.firstChild) status.root.focus({ preventScroll: true });
  }
}
