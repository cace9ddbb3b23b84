// Which of the things that left one name turned up under another.

import { basename, dirname } from 'node:path';
import { childPath } from '../../core/file-names.ts';
import { append } from '../../core/lists.ts';
import { isUnder } from '../../core/paths.ts';
import { type FileState, isFolder, isSameThing, kindOf } from '../snapshot/file-state.ts';

export type Entries = Map<string, FileState>;

export class Renames {
  /** By the old path. */
  readonly to = new Map<string, string>();
  readonly from = new Map<string, string>();
  private readonly folderEnds = new Set<string>();

  /** `carried` is what the command was known to move. That counts even if `mv` had to copy it. */
  constructor(olds: Entries, news: Entries, carried: ReadonlyMap<string, string> = new Map()) {
    const stays = (path: string): boolean => isSameThing(olds.get(path), news.get(path)) && !this.isDisplaced(path);
    const pairWhere = (isWanted: (entry: FileState) => boolean): void => {
      const byInode = new Map<number, string[]>();
      for (const [path, entry] of news)
        if (isWanted(entry) && !this.from.has(path) && !stays(path)) append(byInode, entry.inode, path);
      for (const [path, entry] of byInode.size > 0 ? olds : []) {
        const names = isWanted(entry) && !this.to.has(path) && !stays(path) ? byInode.get(entry.inode) : undefined;
        if (names && isSameThing(entry, news.get(names.at(-1) ?? ''))) this.pair(path, names.pop() as string, entry);
      }
    };
    for (const [from, to] of carried) {
      const entry = olds.get(from);
      if (entry && !news.has(from) && kindOf(entry) === kindOf(news.get(to)) && !stays(to)) this.pair(from, to, entry);
    }
    // Twice, since a folder that kept its path has moved all the same if the folder above it has.
    pairWhere(isFolder);
    if (this.folderEnds.size > 0) pairWhere(isFolder);
    // Of a file's several names, the one that went along with its folder comes first.
    for (const [path, entry] of this.folderEnds.size > 0 ? olds : []) {
      const along = this.alongWithFolder(path);
      if (along && !isFolder(entry) && isSameThing(entry, news.get(along))) this.pair(path, along, entry);
    }
    pairWhere((entry) => !isFolder(entry));
  }

  private pair(from: string, to: string, entry: FileState): void {
    this.to.set(from, to);
    this.from.set(to, from);
    if (isFolder(entry)) this.folderEnds.add(from).add(to);
  }

  /** Where the path would be now if nothing but its folder had moved. */
  alongWithFolder(path: string): string | undefined {
    const folder = this.to.get(dirname(path));
    return folder && childPath(folder, basename(path));
  }

  /** Whether the path names one place before the run and another after it. */
  isDisplaced(path: string): boolean {
    return isUnder(path, this.folderEnds);
  }
}
