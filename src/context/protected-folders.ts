// Places that Drift does not open merely to gather context: that would raise a privacy dialog, or start a download.
import { homedir } from 'node:os';
import { isCloudFolder, isWithin } from '../core/paths.ts';

const PROTECTED_ON_MACOS = ['Desktop', 'Documents', 'Downloads', 'Pictures', 'Movies', 'Music', 'Library', '.Trash'];
const OTHER_DISKS = ['/Volumes', '/Network', '/net'];

/** Whether `folder` is the way into such a place. Someone who works inside it has opened it themselves. */
export function isClosed(folder: string, platform: string = process.platform, home: string = homedir()): boolean {
  const isProtected = (): boolean =>
    OTHER_DISKS.includes(folder) ||
    (isWithin(folder, home) && PROTECTED_ON_MACOS.includes(folder.slice(home.length + 1)));
  return isCloudFolder(folder) || (platform === 'darwin' && isProtected());
}
