import { isDirectory } from '../effects/files/locate.ts';
import type { Session } from '../workflow/front.ts';
import type { Workplace } from './tools/tool.ts';

/** A workplace whose session follows its shell. */
export function workplace(parts: Omit<Workplace, 'session'>, session: Session): Workplace {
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
      const habits = { aliases: {}, globalAliases: {}, functions, literalHash: false, unusualGlobs: false };
      const world = { ...session.world, cwd, env, habits: functions.length > 0 ? habits : undefined };
      return { ...session, world, turn: parts.turn.id };
    },
  };
}
