// Some volumes find a file under any case and Unicode form. A snapshot must know it by the name that it really has.
import { lstatSync } from 'node:fs';
import { orUndefined } from '../core/errors.ts';
import { childPath, folded, namesIn, native } from '../core/names.ts';

/** Gives a name as its folder spells it. A folder is listed only where there is doubt, and then once. */
export function speller(): (folder: string, name: string) => string {
  const listings = new Map<string, Map<string, string>>();
  return (folder, name) => {
    const isThere = (spelling: string): boolean =>
      orUndefined(() => lstatSync(native(childPath(folder, spelling)), { throwIfNoEntry: false })) !== undefined;
    const otherCase = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
    if ((/^[ -~]*$/.test(name) && (otherCase === name || !isThere(otherCase))) || !isThere(name)) return name;
    if (!listings.has(folder)) {
      const names = orUndefined(() => namesIn(folder)) ?? [];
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
