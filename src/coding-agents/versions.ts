/** Whether dotted version `a` comes before `b`. A part that is missing counts as 0. */
export function isOlder(a: string, b: string): boolean {
  const [ours, theirs] = [a.split('.').map(Number), b.split('.').map(Number)];
  return (theirs.map((part, index) => (ours[index] ?? 0) - part).find((difference) => difference !== 0) ?? 0) < 0;
}
