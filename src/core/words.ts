export function count(amount: number, noun: string, plural: string = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${amount === 1 ? noun : plural}`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), 4);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(value < 10 ? 1 : 0)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export const duration = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

export function age(timestamp: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(timestamp)) / 60_000);
  if (Number.isNaN(minutes)) return timestamp;
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${count(Math.floor(minutes / (24 * 60)), 'day')} ago`;
}

/** "a, b and c", or "a, b, c and 4 more". */
export function listed(items: readonly string[], most: number = 3): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function clipped(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1)}…`;
}

export const inQuotes = (texts: readonly string[]): string => listed(texts.map((text) => `"${clipped(text, 40)}"`));

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A table row written as one string of names. */
export function names(list: string): string[] {
  return list.trim().split(/\s+/);
}

/** The text for each kind of a typed value. */
export type Wording<T extends { kind: string }> = {
  [Kind in T['kind']]: string | ((value: T & { kind: Kind }) => string);
};

export function worded<T extends { kind: string }>(wording: Wording<T>, value: T): string {
  const text = wording[value.kind as T['kind']] as string | ((value: T) => string);
  return typeof text === 'string' ? text : text(value);
}
