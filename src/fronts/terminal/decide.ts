// The keys under a plan.
import { Cancelled, DriftError } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import { joinSteps } from '../../effects/shell/syntax.ts';
import type { World } from '../../effects/world.ts';
import { type Item, isInGit } from '../../preview/preview.ts';
import { explainCommand } from '../../workflow/explain/explain.ts';
import { type Decision, type Offer, WORD } from '../../workflow/front.ts';
import { copy } from './clipboard.ts';
import { readKeys, withKeyboard } from './keyboard.ts';
import { LiveRows } from './live.ts';
import type { Output } from './output.ts';
import { askWords, chooseSteps, editCommand } from './questions.ts';
import { oneLine } from './text.ts';
import { Updates } from './updates.ts';
import { diffRows } from './views/diff.ts';
import { explanationRows } from './views/explain.ts';
import { itemRows, NAMES_SHOWN } from './views/impact.ts';

type Choice =
  | 'run'
  | 'take'
  | 'runner-up'
  | 'edit'
  | 'revise'
  | 'steps'
  | 'diff'
  | 'explain'
  | 'ask the model'
  | 'stronger'
  | 'no undo'
  | 'sandbox'
  | 'network'
  | 'copy'
  | 'cancel';

/** The user left with the command and ran nothing, which is no failure. */
class Copied extends DriftError {
  constructor(message: string) {
    super(message, undefined, 0);
  }
}

const MOST_NAMES = 200;

const ownItems = (impact: Offer['impact']): Item[] => impact?.preview?.items.filter((item) => !isInGit(item)) ?? [];

/** `inLine`: a shell's line editor is waiting, so Enter takes the command there. */
function keysFor(
  { proposal, impact, confirmation, canRevise, canSandbox, isFinal, stronger }: Offer,
  inLine: boolean,
): [key: string, Choice][] {
  const items = ownItems(impact);
  const mayRun = !proposal.notes?.hasFailed;
  const rows: [string, Choice, unknown][] = [
    [confirmation === 'enter' && !inLine ? 'enter' : 'y', 'run', confirmation !== 'word' && mayRun],
    ['enter', 'take', inLine && !isFinal],
    ['o', 'runner-up', proposal.runnerUp],
    ['e', 'edit', !inLine],
    ['r', 'revise', canRevise],
    ['s', 'steps', proposal.plan.commands.length > 1 && !isFinal],
    ['d', 'diff', items.length > NAMES_SHOWN + 1 || items.some(({ contents }) => contents)],
    ['?', 'explain', true],
    ['m', 'ask the model', proposal.notes?.source],
    ['a', 'stronger', stronger],
    ['b', 'sandbox', canSandbox && mayRun],
    ['w', 'network', impact?.coverage.sandbox?.network === false],
    ['u', 'no undo', impact?.coverage.survey && !impact.coverage.sandbox && mayRun],
    ['c', 'copy', true],
    ['esc', 'cancel', true],
  ];
  return rows.filter(([, , offered]) => offered).map(([key, choice]) => [key, choice]);
}

function menuRows(page: Output, keys: [string, Choice][], stronger: string = ''): string[] {
  const { bold, dim } = page.paint;
  const labels: Partial<Record<Choice, string>> = {
    take: 'put it on your command line',
    'runner-up': 'take the other one',
    revise: 'ask for a change',
    steps: 'pick steps',
    stronger: `ask ${oneLine(stronger)}`,
    sandbox: 'use a sandbox',
    network: 'allow the network',
    'no undo': 'run without undo',
  };
  // No-break spaces keep a key beside its meaning when the row wraps.
  const entries = keys.map(([key, choice]) =>
    `${bold(key)} ${dim(labels[choice] ?? choice)}`.replaceAll(' ', '\u00a0'),
  );
  return page.rows(entries.join('  ')).map((row) => row.replaceAll('\u00a0', ' '));
}

/** Where a word is needed, `y` is its first letter, so that a stray `y` runs nothing. */
function readChoice(
  page: Output,
  keys: () => [string, Choice][],
  needsWord: boolean,
  warning: string,
  updates?: Updates,
): Promise<Choice> {
  const live = new LiveRows(page);
  let typed = '';
  const asking = (): string[] => [
    '',
    ...(needsWord ? page.rows(`${warning} Type ${page.paint.bold(WORD)} and Enter to run it: ${typed}`) : []),
    ...menuRows(page, keys(), updates?.offer.stronger),
  ];
  // On a low screen the keys come first.
  const room = (): number => Math.max((page.stream.rows || 24) - 2 - asking().length, 0);
  const rows = (): string[] => [...(updates?.rows(page).slice(0, room()) ?? []), ...asking()];
  const draw = (): void => live.draw(rows());
  const take = (key: string): Choice | undefined => {
    if (needsWord && (typed || key === WORD[0])) {
      if (key === '\r' && typed === WORD) return 'run';
      typed =
        key === '\r'
          ? ''
          : key === '\x7f' || key === '\b'
            ? typed.slice(0, -1)
            : /^[ -~]$/.test(key)
              ? (typed + key).slice(0, 20)
              : typed;
      draw();
      return undefined;
    }
    if (key === 'y' || key === 'Y') return keys().some(([, choice]) => choice === 'run') ? 'run' : undefined;
    return key === 'q' || key === 'n'
      ? 'cancel'
      : keys().find(([name]) => name === (key === '\r' ? 'enter' : key))?.[1];
  };
  return withKeyboard((input) => {
    // A terminal that cannot erase rows gets the keys once, for good.
    if (process.env.TERM === 'dumb') page.print(rows());
    draw();
    updates?.watch(draw);
    return readKeys(input, take);
  }).finally(() => {
    updates?.unwatch();
    live.draw([]);
  });
}

function showDiff(page: Output, { impact }: Offer, world: World): void {
  const items = ownItems(impact);
  const diffs = items.flatMap(({ path, status, contents }) => {
    const name = shortPath(path, world);
    return contents ? diffRows(page, [status === 'created' ? undefined : name, name], contents) : [];
  });
  page.print([
    '',
    ...(diffs.length > 0 && items.length <= NAMES_SHOWN + 1 ? [] : itemRows(page, items, world, MOST_NAMES)),
    ...diffs.slice(0, 1000),
  ]);
}

async function editAll(page: Output, commands: string[]): Promise<string[] | undefined> {
  const edited: string[] = [];
  for (const [index, command] of commands.entries()) {
    const text = await editCommand(page, command, commands.length > 1 ? String(index + 1) : '$');
    if (text === undefined) return undefined;
    if (text.trim()) edited.push(text);
  }
  return edited.length > 0 ? edited : undefined;
}

async function readDecision(page: Output, updates: Updates, world: World, inLine: boolean): Promise<Decision> {
  const { offer } = updates;
  const commands = commandsOf(offer.proposal.plan);
  const isHigh = offer.proposal.verdict.risk === 'high';
  for (;;) {
    const choice = await readChoice(
      page,
      () => keysFor(updates.offer, inLine),
      offer.confirmation === 'word' && !offer.proposal.notes?.hasFailed,
      'This cannot be taken back in full.',
      updates,
    );
    if (choice === 'cancel') throw new Cancelled();
    if (choice === 'copy') throw new Copied(await copy(joinSteps(commands)));
    if (choice === 'run' || choice === 'take' || choice === 'stronger') return { action: choice };
    if (choice === 'ask the model') return { action: 'model' };
    if (choice === 'sandbox' || choice === 'network') return { action: 'sandbox', network: choice === 'network' };
    if (choice === 'runner-up') return { action: 'other' };
    if (choice === 'diff') showDiff(page, offer, world);
    else if (choice === 'explain')
      page.print(['', ...explanationRows(page, await explainCommand(joinSteps(commands)))]);
    else if (choice === 'no undo') {
      const keys: [string, Choice][] = [...(isHigh ? [] : [['y', 'run'] as [string, Choice]]), ['esc', 'cancel']];
      page.print(['', ...page.rows(page.paint.yellow('Nothing will be saved for undo.'))]);
      if ((await readChoice(page, () => keys, isHigh, 'This cannot be taken back.')) === 'run')
        return { action: 'run', withoutSnapshot: true };
    } else if (choice === 'revise') {
      page.print(['']);
      const words = (await askWords(page, 'What should be different?'))?.trim();
      if (words) return { action: 'revise', words };
    } else {
      page.print(['']);
      const kept = choice === 'edit' ? await editAll(page, commands) : await chooseSteps(commands);
      if (kept) return { action: 'edit', commands: kept };
    }
  }
}

export function decide(page: Output, offer: Offer, world: World, inLine: boolean): Promise<Decision> {
  const updates = new Updates(offer);
  return readDecision(page, updates, world, inLine).finally(() => updates.stop());
}
