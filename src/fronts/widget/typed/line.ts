// What the guard makes of a line that the user has typed.
import { basename } from 'node:path';
import { isAgentName } from '../../../coding-agents/registry.ts';
import { planOf } from '../../../core/plan.ts';
import { type Effects, type FileAction, type FileEffect, isChange, isRelative } from '../../../effects/effects.ts';
import { isDirectory } from '../../../effects/files/locate.ts';
import { QUOTED } from '../../../effects/shell/dialect.ts';
import { fishAsBash } from '../../../effects/shell/fish.ts';
import { syntaxFault } from '../../../effects/shell/syntax.ts';
import { mayBeProject, projectRoot, type World } from '../../../effects/world.ts';
import { hasTrait, isKnownProgram, SHELL, terminalNeedOf } from '../../../programs/facts.ts';
import { isWatched } from '../../../programs/watched.ts';
import { findProgram } from '../../../runner/probe.ts';
import type { Proposal, Session } from '../../../workflow/front.ts';
import { assess } from '../../../workflow/proposal.ts';
import type { Pending } from '../pending.ts';
import type { ShellReport } from '../shell-report.ts';

export interface TypedLine {
  proposal: Proposal;
  tells: NonNullable<Pending['tells']>;
}

const WITHHELD = '# a line that your shell keeps out of its history';

const shreds = ({ program }: FileEffect): boolean => hasTrait(program, 'shreds');

/** zsh and fish have syntax that Drift does not read. */
function isForeign(line: string, { extendedGlobs }: ShellReport, { shell }: World): boolean {
  if (shell === 'bash') return false;
  const bare = line.replace(new RegExp(QUOTED, 'gs'), '').replace(/[$<=]\([^()]*\)/g, '');
  const hasOwnGlobs = shell === 'zsh' && /\S\([^)]*\)(\s|$)|<\d*-\d*>|>!/.test(bare);
  return hasOwnGlobs || (extendedGlobs && /\s\^|\*\S*~|\w#/.test(bare)) || syntaxFault(line) !== undefined;
}

/** A function, or a folder's bare name, can take the rest of the line to another folder. */
function mayChangeFolder({ programs, scripts }: Effects): boolean {
  const isScript = (program: string): boolean =>
    scripts.some((path) => basename(path) === program && !isDirectory(path));
  return programs
    .slice(0, -1)
    .some(({ program }) => !isKnownProgram(program) && !findProgram(program) && !isScript(program));
}

/** A program that holds the terminal for hours would be blamed for all that happens meanwhile. */
function staysLong({ programs }: Effects): boolean {
  return programs.some((call) => isAgentName(call.program) || terminalNeedOf(call, false) === 'screen');
}

function worthTelling(
  { verdict, effects, origin }: Proposal,
  watched: ReadonlySet<string>,
): Omit<TypedLine['tells'], 'unseen'> {
  const losing = effects.files.filter(
    ({ lossless, program }) => !lossless && watched.has(program) && !hasTrait(program, 'recoverable'),
  );
  const does = (...actions: FileAction[]): boolean => losing.some(({ action }) => actions.includes(action));
  const mayDoAnything = verdict.risk === 'high' || origin?.isUnread === true;
  return {
    deleted: mayDoAnything || does('delete') || effects.opaque.some(({ program }) => !hasTrait(program, 'recoverable')),
    overwritten: mayDoAnything || does('write', 'edit'),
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
  if (changes.some(({ program, action }) => program === SHELL && action === 'write')) watched.add(SHELL);
  const isUnread = isForeign(line, report, world);
  const guardsUnknown = settings.guard_unknown && !effects.complete && !staysLong(effects);
  if (watched.size === 0 && !isUnread && !guardsUnknown && verdict.risk !== 'blocked') return undefined;

  const own = changes.filter((file) => watched.has(file.program));
  const isFolderUnsure = own.some(isRelative) && mayChangeFolder(effects);
  const isLost = isUnread || isFolderUnsure || own.some(({ unsure }) => unsure);
  const isVague = isLost || effects.opaque.some(({ program }) => watched.has(program));
  const area = projectRoot(world);
  const mayGuess = mayBeProject(area, world) && !changes.some((file) => shreds(file) && (file.unsure || isUnread));
  if (changes.some(shreds))
    front.notice(`What ${changes.find(shreds)?.program} destroys on purpose is not saved for undo.`);
  else if (!mayGuess && (isUnread || isFolderUnsure || own.some(({ path }) => path === undefined)))
    front.notice('Drift could not tell which files that line changes, so they were not all saved for undo.');
  const areas = mayGuess && (isVague || guardsUnknown) ? [area] : [];
  const proposal: Proposal = {
    ...checked,
    verdict: { ...verdict, readOnly: verdict.readOnly && !isUnread },
    origin: { by: 'shell', areas, isUnread, isFolderUnsure, omits: shreds },
    recordedAs: report.typed.trim() || WITHHELD,
  };
  return { proposal, tells: { ...worthTelling(proposal, watched), unseen: isLost && mayGuess && own.length > 0 } };
}
