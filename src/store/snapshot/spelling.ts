import { childPath, childrenOf, folded, statOf } from '../../core/file-names.ts';

/** Gives a name as its folder spells it. A folder is listed only where there is doubt, and then once. */
export function speller(): (folder: string, name: string) => string {
  const listings = new Map<string, Map<string, string>>();
  return (folder, name) => {
    const isThere = (spelling: string): boolean => statOf(childPath(folder, spelling)) !== undefined;
    const otherCase = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
    if ((/^[ -~]*$/.test(name) && (otherCase === name || !isThere(otherCase))) || !isThere(name)) return name;
    if (!listings.has(folder)) {
      const names = childrenOf(folder);
      listings.set(
        folder,
        new Map(
          names.flatMap((real) => [
            [`/${folded(real)}`, real],
            [real, real],
          ]),
        ),
      );
    }
    const listing = listings.get(folder);
    return listing?.get(name) ?? listing?.get(`/${folded(name)}`) ?? name;
  };
}
