import { isDirectory } from '../effects/files/locate.ts';
import type { Session } from '../workflow/front.ts';
import type { Workspace } from './tools/tool.ts';

/** A workspace whose session follows its shell. */
export function workspace(parts: Omit<Workspace, 'session'>, session: Session): Workspace {
  let { shell } = parts;
  return {
    ...parts,
    // A command or an undo may have removed the folder that the shell was in.
    get shell() {
      return isDirectory(shell.cwd) ? shell : { ...shell, cwd: parts.root };
    },
    set shell(state) {
      shell = state;
    },
    get session() {
      const { cwd, env, functions } = this.shell;
      const shellOptions = { aliases: {}, globalAliases: {}, functions, literalHash: false, unusualGlobs: false };
      const world = { ...session.world, cwd, env, shellOptions: functions.length > 0 ? shellOptions : undefined };
      return { ...session, world, turn: parts.turn.id };
    },
  };
}
