// The keys under a plan.
import { Cancelled, DriftError } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import { joinSteps } from '../../effects/shell/syntax.ts';
import type { World } from '../../effects/world.ts';
import { type Item, isInGit } from '../../preview/preview.ts';
import { explainCommand } from '../../workflow/explain/explain.ts';
import { type Decision, type Offer, WORD } from '../../workflow/front.ts';
import { copyToClipboard } from './clipboard.ts';
import { readKeys, withKeyboard } from './keyboard.ts';
import { type KeyMeaning, type Menu, meaningOf, menuRows } from './keys.ts';
import { LiveRows } from './live.ts';
import type { Output } from './output.ts';
import { askWords, chooseSteps, editCommand } from './questions.ts';
import { oneLine } from './text.ts';
import { Updates } from './updates.ts';
import { diffRows } from './views/diff.ts';
import { explanationRows } from './views/explain.ts';
import { itemRows } from './views/impact.ts';
import { reasonsToldBy, roomUnder, whyRows } from './views/panel.ts';

/** The user left with the command and ran nothing, which is no failure. */
class Copied extends DriftError {
  constructor(message: string) {
    super(message, undefined, 0);
  }
}

const MOST_NAMES = 200;

const ownItems = (impact: Offer['impact']): Item[] => impact?.preview?.items.filter((item) => !isInGit(item)) ?? [];

/** The rarer keys work all the same, and are listed once the user has asked for more with `?`. */
function menuFor(offer: Offer, inLine: boolean, listsAll: boolean): Menu {
  const { proposal, impact, confirmation, canRevise, canSandbox, isFinal, stronger } = offer;
  const items = ownItems(impact);
  const mayRun = !proposal.notes?.hasFailed;
  const rare = (words: string): string => (listsAll ? words : '');
  const rows: [KeyMeaning, string, unknown][] = [
    ['yes', 'run', confirmation !== 'word' && mayRun],
    ['take', 'edit', !(inLine && isFinal)],
    ['edit', '', !(inLine && isFinal)],
    ['runner-up', 'take the other one', proposal.runnerUp],
    ['revise', 'revise', canRevise],
    ['steps', 'pick steps', proposal.plan.commands.length > 1 && !isFinal],
    ['diff', 'diff', items.length > roomUnder(proposal) || items.some(({ contents }) => contents)],
    ['explain', 'explain', true],
    ['model', 'ask the model', proposal.notes?.source],
    ['stronger', `ask ${oneLine(stronger ?? '')}`, stronger],
    ['sandbox', 'use a sandbox', canSandbox && mayRun],
    ['network', 'allow the network', impact?.coverage.sandbox?.network === false],
    ['no undo', rare('run without undo'), impact?.coverage.survey && !impact.coverage.sandbox && mayRun],
    ['copy', rare('copy'), true],
    ['cancel', 'cancel', true],
  ];
  return Object.fromEntries(rows.filter(([, , isOffered]) => isOffered));
}

/** Where a word is needed, `y` is its first letter, so that a stray `y` runs nothing. */
function readChoice(
  page: Output,
  menu: () => Menu,
  needsWord: boolean,
  warning: string,
  updates?: Updates,
): Promise<KeyMeaning> {
  const live = new LiveRows(page);
  let typed = '';
  const asking = (): string[] => [
    '',
    ...(needsWord ? page.rows(`${warning} Type ${page.paint.bold(WORD)} and Enter to run it: ${typed}`) : []),
    ...menuRows(page, menu()),
  ];
  // On a low screen the keys come first.
  const room = (): number => Math.max((page.stream.rows || 24) - 2 - asking().length, 0);
  const rows = (): string[] => [...(updates?.rows(page).slice(0, room()) ?? []), ...asking()];
  const draw = (): void => live.draw(rows());
  const take = (key: string): KeyMeaning | undefined => {
    if (needsWord && (typed || key === WORD[0])) {
      if (key === '\r' && typed === WORD) return 'yes';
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
    const meaning = meaningOf(/^[YN]$/.test(key) ? key.toLowerCase() : key);
    if (meaning === 'no' || key === 'q') return 'cancel';
    return meaning && meaning in menu() ? meaning : undefined;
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

function showDiff(page: Output, { proposal, impact }: Offer, world: World): void {
  const items = ownItems(impact);
  const diffs = items.flatMap(({ path, status, contents }) => {
    const name = shortPath(path, world);
    return contents ? diffRows(page, [status === 'created' ? undefined : name, name], contents) : [];
  });
  page.print([
    '',
    ...(diffs.length > 0 && items.length <= roomUnder(proposal) ? [] : itemRows(page, items, world, MOST_NAMES)),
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

/** The parts of the command, and the reasons for its risk that the panel left to the preview. */
async function showExplanation(page: Output, { proposal: { plan, verdict }, impact }: Offer): Promise<void> {
  const reasons = reasonsToldBy(impact?.preview, verdict);
  page.print([
    '',
    ...explanationRows(page, await explainCommand(joinSteps(commandsOf(plan)))),
    ...(reasons.length > 0 ? ['', ...whyRows(page, reasons)] : []),
  ]);
}

/** `inLine`: a shell's line editor is waiting, so the command is edited there. */
async function readDecision(page: Output, updates: Updates, world: World, inLine: boolean): Promise<Decision> {
  const { offer } = updates;
  const commands = commandsOf(offer.proposal.plan);
  const isHigh = offer.proposal.verdict.risk === 'high';
  for (let listsAll = false; ; ) {
    const choice = await readChoice(
      page,
      () => menuFor(updates.offer, inLine, listsAll),
      offer.confirmation === 'word' && !offer.proposal.notes?.hasFailed,
      'This cannot be taken back in full.',
      updates,
    );
    const edits = choice === 'take' || choice === 'edit';
    if (choice === 'cancel') throw new Cancelled();
    if (choice === 'copy') throw new Copied(await copyToClipboard(joinSteps(commands)));
    if (choice === 'yes') return { action: 'run' };
    if (edits && inLine) return { action: 'take' };
    if (choice === 'stronger' || choice === 'model') return { action: choice };
    if (choice === 'sandbox' || choice === 'network') return { action: 'sandbox', network: choice === 'network' };
    if (choice === 'runner-up') return { action: 'other' };
    if (choice === 'diff') showDiff(page, offer, world);
    else if (choice === 'explain') {
      await showExplanation(page, offer);
      listsAll = true;
    } else if (choice === 'no undo') {
      const menu: Menu = { ...(!isHigh && { yes: 'run' }), cancel: 'cancel' };
      page.print(['', ...page.rows(page.paint.yellow('Nothing will be saved for undo.'))]);
      if ((await readChoice(page, () => menu, isHigh, 'This cannot be taken back.')) === 'yes')
        return { action: 'run', withoutSnapshot: true };
    } else if (choice === 'revise') {
      page.print(['']);
      const words = (await askWords(page, 'What should be different?'))?.trim();
      if (words) return { action: 'revise', words };
    } else {
      page.print(['']);
      const kept = edits ? await editAll(page, commands) : await chooseSteps(commands);
      // As on a shell's line, a second Enter runs it, but here only what is harmless.
      const isAccepted = choice === 'take' && offer.confirmation === 'enter' && !offer.proposal.notes?.hasFailed;
      if (isAccepted && kept?.join('\n') === commands.join('\n')) return { action: 'run' };
      if (kept) return { action: 'edit', commands: kept };
    }
  }
}

export function decide(page: Output, offer: Offer, world: World, inLine: boolean): Promise<Decision> {
  const updates = new Updates(offer);
  return readDecision(page, updates, world, inLine).finally(() => updates.stop());
}
