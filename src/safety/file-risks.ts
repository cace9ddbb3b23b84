// How much each effect on a file matters.
import { capitalised } from '../core/words.ts';
import type { FileAction, FileEffect } from '../effects/effects.ts';
import { isSecretPath } from '../effects/files/secrets.ts';
import { DISK_DEVICE } from '../effects/handlers/disks.ts';
import type { World } from '../effects/world.ts';
import type { Finding } from './finding.ts';
import { controlsAccess, coversAllOf, folded, isPrecious, isSystemPath, SYSTEM_FOLDERS, touches } from './places.ts';

export const VERBS: Record<FileAction, string> = {
  list: 'lists',
  read: 'reads',
  create: 'creates',
  write: 'writes',
  edit: 'changes',
  alter: 'changes the mode, owner or time of',
  move: 'moves',
  delete: 'deletes',
};

export function actor({ program, supposing, elsewhere }: FileEffect): string {
  const before = `${supposing ? `${supposing}: ` : ''}${elsewhere ? `On ${elsewhere}, ` : ''}`;
  return before + (before === '' && program.includes(' ') ? capitalised(program) : program);
}

function wholeFolder(file: FileEffect, world: World): string | undefined {
  if (coversAllOf(file, '/')) return 'the whole file system';
  const system = SYSTEM_FOLDERS.find((folder) => folded(folder) !== world.home && coversAllOf(file, folded(folder)));
  if (system) return `the system folder ${system}`;
  return coversAllOf(file, world.home) ? 'your whole home folder' : undefined;
}

function catastrophe(file: FileEffect, world: World): Finding | undefined {
  const blocked = (rule: string, what: string): Finding => ({
    risk: 'blocked',
    rule,
    message: `${actor(file)} ${what}.`,
  });
  const whole = file.action === 'delete' && !file.lossless && wholeFolder(file, world);
  if (whole) return blocked('wipe-folder', `deletes ${whole}`);
  if (file.action === 'alter' && file.program !== 'touch' && coversAllOf(file, '/')) {
    return blocked('permissions-root', 'changes the permissions or owner of the whole file system');
  }
  const isDisk = [file.link, file.glob ? `${file.path}/${file.glob}` : file.path].some((path) =>
    DISK_DEVICE.test(path ?? ''),
  );
  return isDisk && (file.action === 'write' || file.action === 'edit')
    ? blocked('wipe-disk', `overwrites the disk ${file.shown}`)
    : undefined;
}

function danger(file: FileEffect, world: World): Finding | undefined {
  const { action, shown } = file;
  const high = (rule: string, what: string, undoable: boolean = true): Finding => ({
    risk: 'high',
    rule,
    message: `${actor(file)} ${what}.`,
    undoable,
  });
  const does = `${VERBS[action]} ${shown}`;
  if (!file.elsewhere && touches(file, world.driftHome))
    return high('drift-home', `${does}, which holds Drift's own settings or saved copies`, false);
  if (file.path === undefined || (action === 'delete' && !isSystemPath(file.path, world))) return undefined;
  const path = file.glob ? `${file.path === '/' ? '' : file.path}/${file.glob}` : file.path;
  if (action === 'create') return undefined;
  if (controlsAccess(path)) return high('system-file', `${does}, which controls access to this machine`, false);
  if (action !== 'edit' && isSystemPath(path, world))
    return high('system-file', `${does}, which belongs to the system`, false);
  if (action === 'edit')
    return file.path === '/' && file.tree
      ? high('whole-folder', 'changes files all over the file system', false)
      : undefined;
  const whole = wholeFolder(file, world);
  if (whole) return high('whole-folder', `${VERBS[action]} ${whole}`);
  if (action === 'alter') return undefined;
  const precious =
    !file.partial &&
    [path, file.link ?? ''].some(
      (name) => isPrecious(name, world) || (action === 'write' && isSecretPath(name) && /\/\./.test(name)),
    );
  // Copying a template onto .env is how most projects are set up.
  if (precious && /\.(example|sample|template)$/.test(file.from ?? '')) return undefined;
  if (precious && action === 'write')
    return high('overwrite-precious', `replaces all of ${shown}. Safer: keep a copy, or append with >>`);
  return precious && /\/\.(git|ssh|gnupg)$/.test(path)
    ? high('overwrite-precious', `${does}, which other tools rely on`)
    : undefined;
}

/** What makes this effect worse than an ordinary change of its kind, if anything does. */
export function specialRisk(file: FileEffect, world: World): Finding | undefined {
  const effect = {
    ...file,
    path: file.path && folded(file.path),
    link: file.link && folded(file.link),
    glob: file.glob?.toLowerCase(),
  };
  const places = { ...world, home: folded(world.home), driftHome: folded(world.driftHome) };
  return catastrophe(effect, places) ?? danger(effect, places);
}
