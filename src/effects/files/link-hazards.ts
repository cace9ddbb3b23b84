// Where an earlier part of a command may put links that Drift cannot foresee, so that a later write could leave its scope.
import { ancestors } from '../../core/paths.ts';
import type { FileEffect } from '../effects.ts';

export class LinkHazards {
  /** Places that may gain a link at any depth, with the call that does it. */
  private readonly mayHoldLinks = new Map<string, object>();
  /** The folders above those, and above the links and folders that arrive at a known name. */
  private readonly aboveLinks = new Map<string, object>();
  private readonly aboveFolders = new Map<string, object>();

  private static mark(places: Map<string, object>, path: string, by: object): void {
    for (const place of [path, ...ancestors(path)]) {
      if (places.has(place)) return;
      places.set(place, by);
    }
  }

  mayGainLinks(path: string, by: object): void {
    if (!this.mayHoldLinks.has(path)) this.mayHoldLinks.set(path, by);
    LinkHazards.mark(this.aboveLinks, path, by);
  }

  arrives(path: string, kind: 'link' | 'folder', by: object): void {
    LinkHazards.mark(kind === 'link' ? this.aboveLinks : this.aboveFolders, path, by);
  }

  /** `follows` says that it acts through a link at the end of its path. */
  mayDivert({ path, glob, throughLinks }: FileEffect, follows: boolean, by: object): boolean {
    if (path === undefined || this.aboveLinks.size + this.aboveFolders.size === 0) return false;
    const isEarlier = (places: Map<string, object>, place: string): boolean => (places.get(place) ?? by) !== by;
    const passed = follows || glob !== undefined ? [path, ...ancestors(path)] : ancestors(path);
    // A place itself is no link, unless the command made it one, which is foreseen.
    if (passed.slice(1).some((place) => isEarlier(this.mayHoldLinks, place))) return true;
    const goesDeep = throughLinks || glob?.includes('/') || (follows && glob?.includes('**'));
    if (!goesDeep && !(follows && glob !== undefined)) return false;
    return isEarlier(this.aboveLinks, path) || (Boolean(goesDeep) && isEarlier(this.aboveFolders, path));
  }
}
