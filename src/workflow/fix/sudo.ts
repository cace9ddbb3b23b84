// sudo, for just those parts of a failed command that this machine refused.
import { accessSync, constants } from 'node:fs';
import { type Command, parse } from 'unbash';
import { errorCode } from '../../core/errors.ts';
import { ancestors } from '../../core/paths.ts';
import { analyse } from '../../effects/analyse.ts';
import { type FileEffect, isChange } from '../../effects/effects.ts';
import { exists } from '../../effects/files/locate.ts';
import { quote } from '../../effects/shell/quote.ts';
import { eachNode } from '../../effects/shell/syntax.ts';
import type { World } from '../../effects/world.ts';
import type { Corrected } from '../../planner/corrections.ts';
import { does, isBuiltin, SHELL } from '../../programs/facts.ts';

/** Only a hint beside the files' own modes, for refusals that those do not show. */
const REFUSAL =
  /permission denied|operation not permitted|are you root|must be (run as )?root|need to be root|superuser|requires? root|only root|EACCES/i;

function isRefused(file: FileEffect): boolean {
  const { path, action, elsewhere } = file;
  if (path === undefined || elsewhere) return false;
  const changesFolder = action === 'delete' || action === 'move' || !exists(path);
  const place = changesFolder ? ancestors(path).find(exists) : path;
  try {
    accessSync(place ?? '/', isChange(file) ? constants.W_OK : changesFolder ? constants.X_OK : constants.R_OK);
    return false;
  } catch (error) {
    return errorCode(error) === 'EACCES';
  }
}

/** The part with sudo, if it lacked rights. */
function raised(part: string, output: string, isAlone: boolean, world: World): string | undefined {
  const { files, programs, network, consequences } = analyse([part], world);
  const [call] = programs;
  const needsRoot = call !== undefined && does(call, 'needs-root') && process.getuid?.() !== 0;
  const isAway =
    network ||
    programs.some(({ elsewhere }) => elsewhere) ||
    consequences.some(({ realm }) => /database|cloud|network/.test(realm));
  const refusals = output.split('\n').filter((line) => REFUSAL.test(line));
  const isNamed = ({ shown }: FileEffect): boolean => refusals.some((line) => line.includes(shown));
  const refused = files.filter((file) => isRefused(file) || (!isAway && isNamed(file)));
  const isBlamed = !isAway && refusals.some((line) => isAlone || line.startsWith(`${call?.program}:`));
  if (/^sudo\b/.test(part) || !(needsRoot || isBlamed || refused.length > 0)) return undefined;
  // sudo would not reach a redirect.
  if (refused.some(({ program }) => program === SHELL)) return `sudo sh -c ${quote(part)}`;
  return isBuiltin(call?.program ?? '') ? undefined : `sudo ${part}`;
}

export function withRights({
  command,
  output,
  world,
}: {
  command: string;
  output: string;
  world: World;
}): Corrected | undefined {
  const parts: Command[] = [];
  eachNode(
    parse(command),
    (node) =>
      node.type === 'Command' && !parts.some(({ pos, end }) => pos <= node.pos && node.end <= end) && parts.push(node),
  );
  const corrected = parts.toReversed().reduce((line, { pos, end }) => {
    const part = command.slice(pos, end);
    return line.slice(0, pos) + (raised(part, output, parts.length === 1, world) ?? part) + line.slice(end);
  }, command);
  return corrected === command ? undefined : { command: corrected, corrections: [{ kind: 'needs-rights' }] };
}
