// One run with its changes, and the ways back from it. Each action carries the ids that were on the screen.
import type { Reach, Restored, RunChanges, RunSummary, UndoPlan } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { badge, bullets, button, type Child, el, fault, fill, note } from './dom.ts';
import { api, following } from './server.ts';

type Direction = 'undo' | 'redo';

const COMMANDS_SHOWN = 12;

export const dayOf = ({ timestamp }: RunSummary): string =>
  new Date(timestamp).toDateString() === new Date().toDateString()
    ? 'Today'
    : new Date(timestamp).toLocaleDateString(undefined, { dateStyle: 'full' });
export const timeOf = ({ timestamp }: RunSummary): string =>
  new Date(timestamp).toLocaleTimeString(undefined, { timeStyle: 'short' });
export const keyOf = ({ id, timestamp }: RunSummary): string => id || timestamp;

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

export class RunDetail {
  readonly root = el('article', { className: 'detail', tabIndex: 0, ariaLabel: 'The chosen run' });
  private readonly status = el('div', { role: 'status' });
  private readonly reload: () => Promise<unknown>;
  private readonly draw: () => Promise<void>;
  private run: RunSummary | undefined;
  private isRestoring = false;

  constructor(reload: () => Promise<unknown>) {
    this.reload = reload;
    const load = async (): Promise<[RunSummary | undefined, RunChanges | undefined]> => {
      const { run } = this;
      return [run, run && /undo/.test(run.undo) ? await api<RunChanges>('changes', { id: run.id }) : undefined];
    };
    this.draw = following(
      load,
      ([run, changes]) => {
        const hadFocus = this.root.contains(document.activeElement);
        fill(this.root, ...(run ? this.details(run, changes) : []));
        if (hadFocus) this.root.focus();
      },
      (error) => fill(this.root, fault(error)),
    );
  }

  async show(run: RunSummary | undefined): Promise<void> {
    if (JSON.stringify(run) === JSON.stringify(this.run)) return;
    // What was said of another run, or of this one before a terminal changed it, no longer holds.
    fill(this.status);
    this.run = run;
    await this.draw();
  }

  async restore(direction: Direction, run: RunSummary, more: { runs?: string[]; reach?: Reach } = {}): Promise<void> {
    if (this.isRestoring || !(more.runs || can(run, direction))) return;
    this.isRestoring = true;
    const told = ({ summary, conflicts, caution }: Restored): HTMLElement => {
      const again =
        direction === 'undo' &&
        more.runs &&
        button('Redo them all', () => this.restore('redo', run, { runs: more.runs?.toReversed() }));
      const force = `In a terminal, \`drift ${direction} --force ${more.runs && direction === 'undo' ? '--to ' : ''}${run.id.slice(0, 8)}\` overrules that.`;
      return conflicts.length > 0
        ? note('fault', `The ${direction} is not complete. These were left alone:`, bullets(conflicts), force)
        : note(
            caution ? 'warning' : 'success',
            `${direction === 'undo' ? 'Undone' : 'Redone'}: it ${summary}. ${caution ?? ''} `,
            again,
          );
    };
    const outcome = await api<Restored>(direction, {}, { id: run.id, ...more }).then(told, fault);
    await this.reload();
    this.isRestoring = false;
    if (this.run?.id === run.id) fill(this.status, outcome);
  }

  async offer(run: RunSummary, reach: Reach): Promise<void> {
    const question = ({ runs, summary, cautions }: UndoPlan): HTMLElement =>
      el(
        'div',
        { className: 'question', tabIndex: -1, role: 'group', ariaLabel: 'Confirmation' },
        el('p', {}, `Undoing ${runs.length === 1 ? 'this run' : `these ${runs.length} runs`} ${summary}.`),
        ...runs.slice(0, COMMANDS_SHOWN).map(({ command }) => el('pre', 'command brief', command)),
        runs.length > COMMANDS_SHOWN && el('p', 'muted', `There are ${runs.length - COMMANDS_SHOWN} more.`),
        cautions.length > 0 && note('warning', bullets(cautions)),
        el(
          'div',
          'actions',
          button(
            runs.length === 1 ? 'Undo it' : 'Undo them',
            () => this.restore('undo', run, { reach, runs: runs.map(({ id }) => id) }),
            'primary',
          ),
          button('Cancel', () => fill(this.status) && this.root.focus()),
        ),
      );
    const shown = await api<UndoPlan>('undo-plan', { id: run.id, reach }).then(question, fault);
    if (this.run?.id === run.id && fill(this.status, shown)) shown.focus();
  }

  private details(run: RunSummary, changes: RunChanges | undefined): Child[] {
    const seconds = run.duration_ms !== undefined && `${(run.duration_ms / 1000).toFixed(2)} s`;
    const facts = [`${dayOf(run)}, ${timeOf(run)}`, run.folder, run.by, seconds, run.id.slice(0, 8)];
    const actions = [
      can(run, 'undo') && button('Undo', () => this.restore('undo', run), 'primary'),
      can(run, 'redo') && button('Redo', () => this.restore('redo', run), 'primary'),
      can(run, 'undo') && run.turn && button('Undo the whole turn', () => this.offer(run, 'turn')),
      can(run, 'undo') && button('Go back to before this', () => this.offer(run, 'later')),
    ];
    return [
      el('h2', {}, run.query && run.query !== run.command ? run.query : `A command ${run.by ?? 'of your own'}`),
      el('pre', 'command', run.command),
      el(
        'p',
        'meta',
        badge(`${run.risk} risk`, run.risk),
        ...badges(run),
        el('span', {}, facts.filter(Boolean).join(' · ')),
      ),
      el('div', 'actions', ...actions),
      this.status,
      changes ? el('h3', {}, changes.summary) : el('p', 'empty', whyNoChanges(run)),
      ...(changes?.leftOut ?? []).map((text) => note('warning', `Undo leaves out ${text}.`)),
      ...(changes?.files ?? []).map(fileCard),
      changes &&
        changes.more > 0 &&
        el('p', 'muted', `There are ${changes.more} more. \`drift diff ${run.id.slice(0, 8)}\` lists them.`),
    ];
  }
}
