// How much each effect on a file matters.

import type { Risk } from '../core/risk.ts';
import type { FileEffect } from '../effects/effects.ts';
import { isSecretPath } from '../effects/files/secrets.ts';
import { DISK_DEVICE } from '../effects/handlers/disks.ts';
import type { World } from '../effects/world.ts';
import { hasTrait } from '../programs/facts.ts';
import {
  canonicalPath,
  controlsAccess,
  coversAllOf,
  isPrecious,
  isSystemPath,
  SYSTEM_FOLDERS,
  touches,
} from './places.ts';
import type { FileCause, Finding, WholeFolder } from './verdict.ts';

/** Who does what, and on which condition. */
export function actOf({ program, action, supposing, elsewhere }: FileEffect): Omit<FileCause, 'kind'> {
  return { program, action, supposing, elsewhere };
}

function wholeFolder(file: FileEffect, world: World): WholeFolder | undefined {
  if (coversAllOf(file, '/')) return 'root';
  const system = SYSTEM_FOLDERS.find(
    (folder) => canonicalPath(folder) !== world.home && coversAllOf(file, canonicalPath(folder)),
  );
  if (system) return { system };
  return coversAllOf(file, world.home) ? 'home' : undefined;
}

function onWhole(file: FileEffect, risk: Risk, rule: string, folder: WholeFolder, undoable?: boolean): Finding {
  return { risk, reason: { ...actOf(file), rule, kind: 'whole-folder', folder }, undoable };
}

function catastrophe(file: FileEffect, world: World): Finding | undefined {
  const whole = file.action === 'delete' && !file.lossless && wholeFolder(file, world);
  if (whole) return onWhole(file, 'blocked', 'wipe-folder', whole);
  if (file.action === 'alter' && !hasTrait(file.program, 'sets-times') && coversAllOf(file, '/'))
    return onWhole(file, 'blocked', 'permissions-root', 'root');
  const isDisk = [file.link, file.glob ? `${file.path}/${file.glob}` : file.path].some((path) =>
    DISK_DEVICE.test(path ?? ''),
  );
  return isDisk && (file.action === 'write' || file.action === 'edit')
    ? { risk: 'blocked', reason: { ...actOf(file), rule: 'wipe-disk', kind: 'disk', shown: file.shown } }
    : undefined;
}

function danger(file: FileEffect, world: World): Finding | undefined {
  const { action, shown } = file;
  const high = (
    rule: string,
    kind: Extract<FileCause, { shown: string }>['kind'],
    undoable: boolean = true,
  ): Finding => ({
    risk: 'high',
    reason: { ...actOf(file), rule, kind, shown },
    undoable,
  });
  if (!file.elsewhere && touches(file, world.driftHome)) return high('drift-home', 'drift-home', false);
  if (file.path === undefined || (action === 'delete' && !isSystemPath(file.path, world))) return undefined;
  const path = file.glob ? `${file.path === '/' ? '' : file.path}/${file.glob}` : file.path;
  if (action === 'create') return undefined;
  if (controlsAccess(path)) return high('system-file', 'access-file', false);
  if (action !== 'edit' && isSystemPath(path, world)) return high('system-file', 'system-file', false);
  if (action === 'edit')
    return file.path === '/' && file.tree ? onWhole(file, 'high', 'whole-folder', 'root', false) : undefined;
  const whole = wholeFolder(file, world);
  if (whole) return onWhole(file, 'high', 'whole-folder', whole, true);
  if (action === 'alter') return undefined;
  const precious =
    !file.partial &&
    [path, file.link ?? ''].some(
      (name) => isPrecious(name, world) || (action === 'write' && isSecretPath(name) && /\/\./.test(name)),
    );
  // Copying a template onto .env is how most projects are set up.
  if (precious && /\.(example|sample|template)$/.test(file.from ?? '')) return undefined;
  if (precious && action === 'write') return high('overwrite-precious', 'precious-file');
  return precious && /\/\.(git|ssh|gnupg)$/.test(path) ? high('overwrite-precious', 'relied-on-file') : undefined;
}

/** What makes this effect worse than an ordinary change of its kind, if anything does. */
export function specialRisk(file: FileEffect, world: World): Finding | undefined {
  const effect = {
    ...file,
    path: file.path && canonicalPath(file.path),
    link: file.link && canonicalPath(file.link),
    glob: file.glob?.toLowerCase(),
  };
  const places = { ...world, home: canonicalPath(world.home), driftHome: canonicalPath(world.driftHome) };
  return catastrophe(effect, places) ?? danger(effect, places);
}
