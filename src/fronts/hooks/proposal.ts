// An agent's tool call as a proposal.

import { basename } from 'node:path';
import type { EditWork, ShellWork } from '../../coding-agents/agent.ts';
import { planOf } from '../../core/plan.ts';
import { isChange, isRelative } from '../../effects/effects.ts';
import { isDirectory, physicalPath } from '../../effects/files/locate.ts';
import { mayBeProject, type World } from '../../effects/world.ts';
import type { Origin, Proposal, Session } from '../../workflow/front.ts';
import { assess, assessWork } from '../../workflow/proposal.ts';
import type { HookEvent } from './event.ts';

export function worldOf(event: HookEvent, work: ShellWork | EditWork, here: World): World {
  const usesZsh = !('command' in work && work.alwaysBash) && basename(here.env.SHELL ?? '') === 'zsh';
  const folder = ('command' in work && work.folder) || (event.cwd ?? '/');
  return { ...here, cwd: physicalPath(folder), env: { ...here.env, PWD: folder }, shell: usesZsh ? 'zsh' : 'bash' };
}

/** Where the command starts or may start, and the folder that the agent works in. */
function foldersOf({ cwd = '/', workspace: started }: HookEvent, work: ShellWork | EditWork, world: World): string[] {
  const workspace = physicalPath(started ?? cwd);
  const others = 'command' in work ? work.folders.filter(isDirectory).map((folder) => physicalPath(folder)) : [];
  return [world.cwd, ...(mayBeProject(workspace, world) ? [workspace] : []), ...others];
}

export function proposalOf(
  event: HookEvent,
  work: ShellWork | EditWork,
  turn: Pick<Origin, 'turn' | 'prompt'>,
  session: Session,
): Proposal {
  const { title } = event;
  const isShell = 'command' in work;
  const proposal = isShell
    ? assess(work.description ? `${title}: ${work.description}` : title, planOf(work.command), session)
    : assessWork(title, { kind: 'edit', verb: work.verb, files: work.files }, session);
  const isFolderUnsure =
    isShell && work.folder === undefined && proposal.effects.files.filter(isChange).some(isRelative);
  const folders = proposal.verdict.readOnly ? [] : foldersOf(event, work, session.world);
  return { ...proposal, origin: { by: event.agent, ...turn, folders, isFolderUnsure } };
}
