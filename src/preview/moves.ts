import { groupBy } from '../core/lists.ts';
import type { Item } from './preview.ts';

/** If none of so many is the same, the file is left as deleted, which is true too. */
const MOST_TRIED = 50;

/** A file that vanished in one place and turned up in another, with the same `likeness`, was moved. */
export function withMoves<Found extends Item>(
  items: readonly Found[],
  likeness: (file: Found) => string,
  areSame: (gone: Found, come: Found) => boolean = () => true,
): Found[] {
  const created = items.filter(({ status, folder }) => status === 'created' && !folder);
  // Last first, because taking from the end of a list costs nothing.
  const arrivals = groupBy(created.reverse(), likeness);
  const arrived = new Set<Found>();
  const paired = items.map((item): Found => {
    const isGone = item.status === 'deleted' && !item.folder && arrivals.size > 0;
    const alike = (isGone && arrivals.get(likeness(item))) || [];
    const tried = alike.slice(-MOST_TRIED);
    const index = tried.findLastIndex((other) => areSame(item, other));
    const [arrival] = index < 0 ? [] : alike.splice(index - tried.length, 1);
    if (!arrival) return item;
    arrived.add(arrival);
    return { ...item, status: 'moved', to: arrival.path };
  });
  return paired.filter((item) => !arrived.has(item));
}
