// What a sandboxed command may reach. bubblewrap.ts and seatbelt.ts enforce it.

import { statOf } from '../core/file-names.ts';
import { ancestors, isAtOrUnder, isUnder } from '../core/paths.ts';
import { physicalPath } from '../effects/files/locate.ts';
import { CREDENTIAL_STORES } from '../effects/files/secrets.ts';
import type { World } from '../effects/world.ts';

/** All paths are physical. Whatever is not named here can be read, and not changed. */
export interface Confinement {
  /** One that does not exist is a file, in a folder that stays read-only. */
  writable: string[];
  /** Exceptions inside the writable folders. */
  readOnly: string[];
  network: boolean;
}

/** A way to start bash inside a confinement: the shell text that goes before it, and its temporary folder. */
export interface Launch {
  prefix: string;
  temporary: string;
}

export interface LaunchOptions {
  world: World;
  /** An empty folder that lasts as long as the command. */
  scratch: string;
  /** Paths that the command is known to use, which a private /tmp must not cover. */
  used: readonly string[];
}

/** The credential stores that exist, and Drift's own folder. No sandbox shows what is in them. */
export function maskedPaths({ home, driftHome }: World): string[] {
  const stores = CREDENTIAL_STORES.filter((store) => !store.startsWith('.drift')).map((store) => `${home}/${store}`);
  return [...stores.filter(statOf), driftHome].map((path) => physicalPath(path));
}

/** The writable folders above what is protected. Renaming one would carry that off to a name which undo takes for new. */
export function pinnedFolders({ writable, readOnly }: Confinement, masked: readonly string[]): string[] {
  const [open, closed] = [new Set(writable), new Set([...readOnly, ...masked])];
  const above = new Set([...closed].flatMap((path) => ancestors(path)));
  return [...above].filter((folder) => isUnder(folder, open) && !isAtOrUnder(folder, closed));
}
