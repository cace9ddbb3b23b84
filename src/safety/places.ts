// Which paths matter more than ordinary files.
import { ancestors, isWithin } from '../core/paths.ts';
import { names } from '../core/words.ts';
import type { FileEffect } from '../effects/effects.ts';
import { escapeGlob, globMatcher } from '../effects/shell/glob.ts';
import type { World } from '../effects/world.ts';

/** /bin and /lib are often links into /usr, and on macOS /etc and /var are links into /private. */
export const SYSTEM_FOLDERS: readonly string[] =
  names(`/bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin
  /srv /sys /usr /var /nix /snap /Applications /Library /System /Users /Volumes /private
  /usr/bin /usr/sbin /usr/lib /usr/lib64 /private/etc /private/var`);

/**
 * The one spelling that places are compared in. macOS finds /Users as /users, and also below /System/Volumes/Data.
 * Elsewhere such a name is rare, and taking it for its namesake errs on the safe side.
 */
export function canonicalPath(path: string): string {
  return path
    .normalize()
    .toLowerCase()
    .replace(/^\/system\/volumes\/data(\/|$)/, '/');
}

const SYSTEM_FILE =
  /^(\/private)?\/(bin|boot|dev|etc|lib\w*|proc|sbin|sys|usr(?!\/local|\/src)|var\/(lib|db|spool)|system|library)(\/|$)/;
const ACCESS_FILE =
  /^(\/private)?\/etc\/(passwd|shadow|group|sudoers|fstab|pam\.d|ld\.so\.preload)|\/\.ssh\/authorized_keys$|^\/proc\/sysrq-trigger$|^\/dev\/(k?mem|port)$/;

export const isSystemPath = (path: string, { home }: World): boolean =>
  SYSTEM_FILE.test(path) && (home === '/' || !isWithin(path, home));
export const controlsAccess = (path: string): boolean => ACCESS_FILE.test(path);

/** Settings in the home folder, a repository's own data, and databases. */
export function isPrecious(path: string, { home }: World): boolean {
  if (path.startsWith(`${home}/.`) && /^\.([^/]+|(ssh|gnupg|aws|kube)\/[^/]+)$/.test(path.slice(home.length + 1)))
    return true;
  return /\/\.git(\/(?!hooks|info)|$)|\/\.env(\.\w+)?$|\.(db|sqlite3?|kdbx|tfstate)$/.test(path);
}

function absoluteGlob({ path = '', glob = '' }: FileEffect): RegExp {
  return globMatcher(`${escapeGlob(path === '/' ? '' : path)}/${glob.replace(/\/+$/, '')}`);
}

/** Whether the effect reaches all that is in `folder`. */
export function coversAllOf(file: FileEffect, folder: string): boolean {
  if (file.path === undefined || file.partial || !file.tree) return false;
  if (file.glob === undefined) return isWithin(folder, file.path);
  if (!isWithin(folder, file.path)) return false;
  const matcher = absoluteGlob(file);
  const inside = folder === '/' ? '' : folder;
  // Two names with nothing in common stand for any name.
  const takesAnyChild = matcher.test(`${inside}/zq`) && matcher.test(`${inside}/A0.b`);
  return takesAnyChild || [folder, ...ancestors(folder)].some((path) => path !== file.path && matcher.test(path));
}

/** Whether the effect may reach anything in `folder`. */
export function touches(file: FileEffect, folder: string): boolean {
  if (file.path === undefined) return false;
  if (isWithin(file.path, folder)) return true;
  if (file.partial || !isWithin(folder, file.path)) return false;
  const hidden = folder.slice(file.path.length).includes('/.') && !/(^|\/)\.|\*\*/.test(file.glob ?? '.');
  return (
    !hidden &&
    (file.glob === undefined
      ? file.tree === true
      : [folder, ...ancestors(folder)].some((path) => path !== file.path && absoluteGlob(file).test(path)))
  );
}
