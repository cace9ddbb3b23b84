// fish's everyday syntax as bash would write it, so that a typed line can be read.
import { QUOTED } from './dialect.ts';

const BLOCKS: Record<string, { body: string; end: string }> = {
  for: { body: '; do ', end: 'done' },
  while: { body: '; do ', end: 'done' },
  if: { body: '; then ', end: 'fi' },
};
const TOKEN = new RegExp(String.raw`${QUOTED}|\$?\(|[;\n]\s*(?:(?:and|or)\s)?|else if\b|[^\s;()'"\\$]+|[^]`, 'g');

/** What it does not know stays as it is, and is then no valid bash. */
export function fishAsBash(line: string): string {
  const ends: string[] = [];
  let [body, startsCommand] = ['', true];
  return line.replace(TOKEN, (token) => {
    const isFirst = startsCommand;
    if (token.trim() || token.includes('\n')) startsCommand = /^([;\n]|\$?\($|(\|\|?|&&|not|begin|else)$)/.test(token);
    if (token === '(') return '$(';
    if (/^[;\n]/.test(token)) {
      const joint = token.includes('and') ? ' && ' : token.includes('or') ? ' || ' : body || token;
      if (joint === body) body = '';
      return joint;
    }
    if (!isFirst) return token;
    const block = token === 'else if' ? BLOCKS.if : Object.hasOwn(BLOCKS, token) ? BLOCKS[token] : undefined;
    if (block) body = block.body;
    if (token === 'else if') return 'elif';
    if (block || token === 'begin') ends.push(block?.end ?? '}');
    return token === 'end'
      ? (ends.pop() ?? ')')
      : token === 'not'
        ? '!'
        : /^(begin|else)$/.test(token)
          ? `${token === 'else' ? token : '{'} :`
          : token;
  });
}

/** The output of fish's `functions NAME…`. */
export function fishFunctionsAsBash(listing: string): string {
  const asBash = (body: string): string =>
    fishAsBash(body)
      .replace(/\$argv\[(\d)\]/g, '"$$$1"')
      .replace(/\$argv\b/g, '"$$@"');
  return [...listing.matchAll(/^function (\S+).*\n([\s\S]*?)^end$/gm)]
    .map(([, name, body = '']) => `${name}() { :\n${asBash(body)}\n}`)
    .join('\n');
}
