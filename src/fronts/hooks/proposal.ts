// An agent's tool call as a proposal.
import { basename } from 'node:path';
import { isWithin } from '../../core/paths.ts';
import { planOf } from '../../core/plan.ts';
import { isChange, isRelative } from '../../effects/effects.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import { mayBeProject, projectRoot, type World } from '../../effects/world.ts';
import type { Proposal, Session } from '../../workflow/front.ts';
import { assess, assessWork } from '../../workflow/proposal.ts';
import type { EditWork, HookEvent, ShellWork } from './event.ts';

export function worldOf(event: HookEvent, work: ShellWork | EditWork, here: World): World {
  const usesZsh = !('command' in work && work.alwaysBash) && basename(here.env.SHELL ?? '') === 'zsh';
  const folder = ('command' in work && work.folder) || (event.cwd ?? '/');
  return { ...here, cwd: physicalPath(folder), env: { ...here.env, PWD: folder }, shell: usesZsh ? 'zsh' : 'bash' };
}

/** The agent's project, and the others that the command goes into to run something unknown. */
function areasOf({ cwd = '/', workspace: started }: HookEvent, { effects }: Proposal, world: World): string[] {
  const workspace = physicalPath(started ?? cwd);
  const isProject = (folder: string | undefined): folder is string =>
    folder !== undefined && mayBeProject(folder, world);
  const own = isWithin(world.cwd, workspace) && isProject(workspace) ? workspace : world.cwd;
  const roots = [...new Set([own, ...effects.opaque.map(({ folder }) => folder).filter(isProject)])].map((folder) =>
    projectRoot({ ...world, cwd: folder }),
  );
  return [...new Set(roots)].filter((root) => !roots.some((other) => other !== root && isWithin(root, other)));
}

export function proposalOf(
  event: HookEvent,
  work: ShellWork | EditWork,
  turn: string | undefined,
  session: Session,
): Proposal {
  const { title } = event;
  const isShell = 'command' in work;
  const proposal = isShell
    ? assess(work.description ? `${title}: ${work.description}` : title, planOf(work.command), session)
    : assessWork(title, { kind: 'edit', verb: work.verb, files: work.files }, session);
  const isFolderUnsure =
    isShell && work.folder === undefined && proposal.effects.files.filter(isChange).some(isRelative);
  const areas = proposal.verdict.readOnly ? [] : areasOf(event, proposal, session.world);
  return { ...proposal, origin: { by: event.agent, turn, areas, isFolderUnsure } };
}
