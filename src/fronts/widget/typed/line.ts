// What the guard makes of a line that the user has typed.
import { basename } from 'node:path';
import { isAgentName } from '../../../coding-agents/registry.ts';
import { planOf } from '../../../core/plan.ts';
import { type Effects, type FileAction, type FileEffect, isChange, isRelative } from '../../../effects/effects.ts';
import { isDirectory } from '../../../effects/files/locate.ts';
import { QUOTED } from '../../../effects/shell/dialect.ts';
import { fishAsBash } from '../../../effects/shell/fish.ts';
import { syntaxFault } from '../../../effects/shell/syntax.ts';
import type { World } from '../../../effects/world.ts';
import {
  does,
  hasTrait,
  type Invocation,
  isBuiltin,
  isKnownProgram,
  SHELL,
  terminalNeedOf,
} from '../../../programs/facts.ts';
import { isServer } from '../../../programs/guard/servers.ts';
import { isWatched } from '../../../programs/guard/watched.ts';
import { findProgram } from '../../../runner/probe.ts';
import type { NoticeTopics } from '../../../store/runs/run.ts';
import type { Proposal, Session } from '../../../workflow/front.ts';
import { assess } from '../../../workflow/proposal.ts';
import type { ShellReport } from '../shell-report.ts';

export interface TypedLine {
  proposal: Proposal;
  tells: NoticeTopics;
  /** A part of it may take the rest to a folder that cannot be foreseen, so the shell must tell when that happens. */
  mayMove: boolean;
}

const WITHHELD = '# a line that your shell keeps out of its history';

const shreds = ({ program }: FileEffect): boolean => hasTrait(program, 'shreds');

/** zsh and fish have syntax that Drift does not read. */
function isForeign(line: string, { extendedGlobs }: ShellReport, { shell, shellOptions }: World): boolean {
  // Some of those options turn braces off, or give them further meanings.
  if (shellOptions?.unusualGlobs && /(?<!\$)\{[^\s,]+\}/.test(line)) return true;
  if (shell === 'bash') return false;
  const bare = line.replace(new RegExp(QUOTED, 'gs'), '').replace(/[$<=]\([^()]*\)/g, '');
  const hasOwnGlobs = shell === 'zsh' && /\S\([^)]*\)(\s|$)|<\d*-\d*>|>!/.test(bare);
  return hasOwnGlobs || (extendedGlobs && /\s\^|\*\S*~|\w#/.test(bare)) || syntaxFault(line) !== undefined;
}

const isFunction = (program: string, { shellOptions }: World): boolean =>
  shellOptions?.functions.includes(program) ?? false;

/** It is no program, script or function: a slip, or a folder's bare name. */
function isNoCommand(program: string, { scripts }: Effects, world: World): boolean {
  const isScript = scripts.some((path) => basename(path) === program && !isDirectory(path));
  return (
    /^[\w.-]+$/.test(program) &&
    !isScript &&
    !isFunction(program, world) &&
    !isKnownProgram(program) &&
    !findProgram(program)
  );
}

/** Only at the start of a line is that sure: what comes before a name may set PATH, or make the program. */
function isSlip(program: string, effects: Effects, { builtins }: ShellReport, world: World): boolean {
  return (
    effects.programs[0]?.program === program &&
    !builtins.includes(program) &&
    !effects.exposes.some(({ kind }) => kind === 'shell-state') &&
    !effects.opaque.some(({ runsProjectCode }) => runsProjectCode) &&
    isNoCommand(program, effects, world)
  );
}

/** The shell does not show the guard the line that these run again. */
const repeatsHistory = ({ program, args }: Invocation, { builtins }: ShellReport): boolean =>
  /^(fc|r)$/.test(program) && builtins.includes(program) && !args.some((arg) => /^-\w*[lARWpP]/.test(arg));

/** A function, or a folder's bare name, can take the rest of the line to another folder. */
function mayChangeFolder(effects: Effects, world: World): boolean {
  return effects.programs
    .slice(0, -1)
    .some(({ program }) => isFunction(program, world) || isNoCommand(program, effects, world));
}

/** A program that holds the terminal for hours would be blamed for all that happens meanwhile. */
const staysLong = (call: Invocation): boolean =>
  isAgentName(call.program) || isServer(call) || terminalNeedOf(call, false) === 'screen';

/** Whether it runs a script, a build, a function or another program whose effects Drift cannot know. */
function runsUnknownCode(effects: Effects, report: ShellReport, world: World): boolean {
  const { programs, opaque } = effects;
  const exempt = new Set(
    programs.filter((call) => staysLong(call) || call.program === 'drift').map(({ program }) => program),
  );
  for (const call of programs) if (!staysLong(call) && call.program !== 'drift') exempt.delete(call.program);
  // A commit that opens an editor still runs its hooks.
  if (programs.some((call) => does(call, 'runs-hooks')) && opaque.some(({ runsProjectCode }) => runsProjectCode))
    return true;
  const unknown = [...opaque, ...programs.filter(({ program }) => isFunction(program, world))].map(
    ({ program }) => program,
  );
  // `export PATH=…` alone runs nothing.
  const onlySets =
    effects.unknowns.every(({ kind }) => kind === 'risky-variable') &&
    programs.every(({ program }) => isBuiltin(program));
  if (unknown.length === 0) return !effects.complete && !onlySets && exempt.size === 0;
  return unknown.some((program) => !exempt.has(program) && !isSlip(program, effects, report, world));
}

function worthTelling(
  { verdict, effects, origin }: Proposal,
  watched: ReadonlySet<string>,
  world: World,
): Omit<NoticeTopics, 'unseen'> {
  const losing = effects.files.filter(
    ({ lossless, program }) => !lossless && watched.has(program) && !hasTrait(program, 'recoverable'),
  );
  const has = (...actions: FileAction[]): boolean => losing.some(({ action }) => actions.includes(action));
  const mayDoAnything = verdict.risk === 'high' || origin?.isUnread === true;
  const runsUnknown =
    effects.opaque.some(({ program, runsProjectCode }) => runsProjectCode || !hasTrait(program, 'recoverable')) ||
    effects.programs.some(({ program }) => isFunction(program, world));
  return {
    deleted: mayDoAnything || has('delete') || runsUnknown,
    overwritten: mayDoAnything || has('write', 'edit'),
  };
}

/** Undefined for a line that is not the guard's business. */
export function readTypedLine(report: ShellReport, session: Session): TypedLine | undefined {
  const { world, settings, front } = session;
  // bash will ask for the rest of it, or refuse it.
  if (world.shell === 'bash' && syntaxFault(report.line)) return undefined;
  const line = world.shell === 'fish' ? fishAsBash(report.line) : report.line;
  const checked = assess(`typed in ${world.shell}`, planOf(line), session);
  const { effects, verdict } = checked;
  const changes = effects.files.filter((file) => isChange(file) && !file.elsewhere);
  const calls = [...effects.programs, ...effects.supposedPrograms];
  const watched = new Set(calls.filter(isWatched).map(({ program }) => program));
  // No option tells of a redirect, or of what a script such as sed's writes.
  for (const { program, action } of changes)
    if (action === 'write' && (program === SHELL || hasTrait(program, 'interpreter'))) watched.add(program);
  const repeats = calls.some((call) => repeatsHistory(call, report));
  const isUnread = repeats || isForeign(line, report, world);
  const guardsUnknown = settings.guard_unknown && runsUnknownCode(effects, report, world);
  if (watched.size === 0 && !isUnread && !guardsUnknown && verdict.risk !== 'blocked') return undefined;

  const own = changes.filter((file) => watched.has(file.program));
  const mayMove = mayChangeFolder(effects, world);
  const isFolderUnsure = own.some(isRelative) && mayMove;
  const isLost = isUnread || own.some(({ unsure }) => unsure);
  const isVague = isLost || isFolderUnsure || effects.opaque.some(({ program }) => watched.has(program));
  const mayGuess = !changes.some((file) => shreds(file) && (file.unsure || isUnread));
  if (changes.some(shreds))
    front.notice(`What ${changes.find(shreds)?.program} destroys on purpose is not saved for undo.`);
  const proposal: Proposal = {
    ...checked,
    verdict: { ...verdict, readOnly: verdict.readOnly && !isUnread },
    origin: {
      by: 'shell',
      folders: mayGuess ? [world.cwd] : [],
      skipsUnknownCode: !isVague && !guardsUnknown,
      isUnread,
      isFolderUnsure,
      omits: shreds,
      definitions: report.definitions,
    },
    recordedAs: report.typed.trim() || WITHHELD,
  };
  const unseen = mayGuess && (repeats || own.some(({ path }) => isUnread || path === undefined));
  return { proposal, tells: { ...worthTelling(proposal, watched, world), unseen }, mayMove };
}
