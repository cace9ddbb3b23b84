// The files that a command is known to destroy, and that undo could not bring back.

import { relative } from 'node:path';
import { ancestors, isWithin } from '../core/paths.ts';
import type { FileEffect } from '../effects/effects.ts';
import { exists } from '../effects/files/locate.ts';
import { mayMatch } from '../effects/shell/glob.ts';
import type { Gap } from '../store/snapshot/survey.ts';
import type { Offer } from './front.ts';

export interface Losses {
  gaps: Gap[];
  /** It deletes from Drift's own folder, which no snapshot holds. */
  hitsStore: boolean;
}

const UNSAVED: readonly Gap['why'][] = [
  'cloud',
  'credentials',
  'no-project',
  'link-only',
  'too-many',
  'too-large',
  'unreadable',
];

function matches(glob: string | undefined, below: string): boolean {
  const [first = '**'] = glob?.split('/', 1) ?? [];
  return below === '' || first.includes('**') || mayMatch(first)(below.split('/', 1).join(''));
}

/** Whether the effect, if it fell on `top`, would destroy what is at `path`. */
function destroys({ action, tree, glob, partial, from, lossless }: FileEffect, top: string, path: string): boolean {
  if (lossless || !isWithin(path, top)) return false;
  const below = relative(top, path);
  if (action === 'delete') return below === '' || ((Boolean(tree) || glob !== undefined) && matches(glob, below));
  if (action !== 'write') return false;
  return below === '' ? !partial : from !== undefined && exists(`${from}/${below}`);
}

/** The places that a relative path may mean, as far as they lie on the way to `path`. */
function namesakes({ path: named = '', glob }: FileEffect, cwd: string, path: string): string[] {
  const tail = relative(cwd, named).replace(/^(\.\.(\/|$))+/, '');
  const places = [path, ...ancestors(path)];
  if (tail) return places.filter((place) => place.endsWith(`/${tail}`));
  return places.filter((place) => isWithin(place, cwd) && (glob === undefined || place !== path));
}

export function lossesOf({ proposal, impact }: Offer): Losses | undefined {
  if (!impact) return undefined;
  const { effects, world } = impact.concrete;
  const { origin } = proposal;
  const files = (origin?.isFolderUnsure ? [...effects.files, ...proposal.effects.files] : effects.files).filter(
    (file): file is FileEffect & { path: string } =>
      file.path !== undefined && !file.elsewhere && !origin?.omits?.(file),
  );
  const isLost = ({ path, why }: Gap): boolean =>
    files.some((file) => {
      const tops = origin?.isFolderUnsure ? [file.path, ...namesakes(file, world.cwd, path)] : [file.path];
      if (why === 'link-only' && file.action === 'delete') return false;
      const isShutIn = why === 'unreadable' && file.action === 'delete' && isWithin(file.path, path);
      return isShutIn || tops.some((top) => destroys(file, top, path));
    });
  const gaps = impact.coverage.survey?.gaps.filter((gap) => UNSAVED.includes(gap.why) && isLost(gap)) ?? [];
  const hitsStore = files.some(
    (file) =>
      file.action === 'delete' && (isWithin(file.path, world.driftHome) || destroys(file, file.path, world.driftHome)),
  );
  return gaps.length > 0 || hitsStore ? { gaps, hitsStore } : undefined;
}
