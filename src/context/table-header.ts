// Whether a table's first row is a header. A row of values must not pass for one, so this wants evidence.
import { names } from '../core/words.ts';

/** A heading or a key. A number, a date or an address in its place is a value. */
export const isLabel = (text: string): boolean => /^[\p{L}_$@#][\p{L}\p{M}\d _()%/?#-]{0,30}$/u.test(text);

/** A number, an amount, a date, a time or an address. */
const isValue = (text: string): boolean =>
  /^([-+(]?\p{Sc}? ?\d[\d.,:/ TZ+-]*[%)\p{Sc}]?|\S+@\S+\.\w+|https?:\/\/\S+|true|false)$/iu.test(text);
const HEADING_WORDS = new Set(
  names(`id name first last surname title user username login password email mail phone address street city town state region
    country zip postcode code date time year month day status type kind category group team role department company client
    customer product item sku description notes note comment label tag key value amount price cost total count quantity qty
    score rank age gender size weight url link host site path file source target from to author subject text word question
    answer language colour color level message version owner project task column col field x y z`),
);

/** Numbers may follow only a word such as "column". After "user" or "password" they make a value. */
const isHeading = (cell: string): boolean =>
  cell
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/^(col(?:umn)?|field)\d+$/, '$1')
    .split(/[ _()/#-]+/)
    .some((word) => HEADING_WORDS.has(word));

export function isHeader(first: string[], below: string[][]): boolean {
  const labels = first.filter(Boolean);
  if (first.length < 2 || !labels.every(isLabel)) return false;
  const columnAt = (index: number): string[] => below.flatMap((row) => row[index] || []);
  const stem = (cell: string): string => cell.replace(/\d+$/, '');
  const isLikeItsColumn = (cell: string, index: number): boolean =>
    cell !== '' && columnAt(index).some((other) => stem(other) === stem(cell) && other !== cell);
  if (first.some(isLikeItsColumn)) return false;
  const headings = labels.filter(isHeading).length;
  // One number under a word could be one person's PIN under another's password.
  const headsValues = (cell: string, index: number): boolean =>
    cell !== '' && columnAt(index).length >= (isHeading(cell) ? 1 : 2) && columnAt(index).every(isValue);
  return headings * 2 > labels.length || first.some(headsValues);
}
