// Edits to the text of a JSON file that touch only the member concerned. jsonc-parser's own `modify` drops comments and breaks on trailing commas.
import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type JSONPath, type Node, parseTree, visit } from 'jsonc-parser';

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, start: number, end: number, inserted: string = ''): string =>
  text.slice(0, start) + inserted + text.slice(end);
const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;
const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? '';
const newlineOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? '\n';
const indentStepOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

/** The comments between two offsets, and the first comma. */
function marksBetween(text: string, start: number, end: number): { comments: string[]; comma: number | undefined } {
  const comments: string[] = [];
  let comma: number | undefined;
  const isWithin = (offset: number): boolean => offset >= start && offset < end;
  visit(text, {
    onComment(offset, length) {
      if (isWithin(offset)) comments.push(text.slice(offset, offset + length));
    },
    onSeparator(character, offset) {
      if (character === ',' && isWithin(offset)) comma ??= offset;
    },
  });
  return { comments, comma };
}

function commaAfter(text: string, member: Node): number | undefined {
  return marksBetween(text, endOf(member), endOf(member.parent as Node)).comma;
}

/** The comments inside a node that is about to go, as lines that can stand before it. */
function commentLines(text: string, node: Node): string {
  const lineBreak = newlineOf(text) + indentAt(text, node.offset);
  return marksBetween(text, node.offset, endOf(node))
    .comments.map((comment) => comment + lineBreak)
    .join('');
}

function printed(value: unknown, text: string, indent: string): string {
  return JSON.stringify(value, null, indentStepOf(text)).replaceAll('\n', newlineOf(text) + indent);
}

function appended(text: string, container: Node, key: string | number, value: unknown): string {
  const label = container.type === 'object' ? `${JSON.stringify(key)}: ` : '';
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const comma = hasTrailingComma ? ',' : '';
  let result: string;
  if (text.slice(contentEnd, close).includes('\n')) {
    const isAloneOnLine = last && lineStart(text, last.offset) > container.offset;
    const indent = isAloneOnLine ? indentAt(text, last.offset) : indentAt(text, close) + indentStepOf(text);
    result = splice(
      text,
      contentEnd,
      contentEnd,
      newlineOf(text) + indent + label + printed(value, text, indent) + comma,
    );
  } else if (last) result = splice(text, contentEnd, contentEnd, ` ${label}${JSON.stringify(value)}${comma}`);
  else {
    const [outer, newline] = [indentAt(text, close), newlineOf(text)];
    const indent = outer + indentStepOf(text);
    result = splice(text, contentEnd, close, newline + indent + label + printed(value, text, indent) + newline + outer);
  }
  return last && !hasTrailingComma ? splice(result, endOf(last), endOf(last), ',') : result;
}

function removed(text: string, member: Node): string {
  const container = member.parent as Node;
  const siblings = container.children ?? [];
  if (siblings.length === 1 && marksBetween(text, container.offset, endOf(container)).comments.length === 0)
    return splice(text, container.offset + 1, endOf(container) - 1);
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = commaAfter(text, member);
  const previousComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  const [before, after] = [rest.slice(0, member.offset) + commentLines(text, member), rest.slice(endOf(member))];
  const isWholeLine = /\n[ \t]*$/.test(before) && /^[ \t]*\r?\n/.test(after);
  const isBeforeComment = /^[ \t]*\//.test(after);
  const result = isWholeLine
    ? before.replace(/\r?\n[ \t]*$/, '') + after.replace(/^[ \t]*/, '')
    : previous && !isBeforeComment && !/\n[ \t]*$/.test(before)
      ? before.replace(/[ \t]*$/, '') + after
      : before + after.replace(/^[ \t]*/, '');
  return previousComma === undefined ? result : splice(result, previousComma, previousComma + 1);
}

/** The property or the item. Of two properties with one name, the later counts. */
function memberOf({ type, children = [] }: Node, key: string | number): Node | undefined {
  return type === 'array' ? children[Number(key)] : children.findLast((child) => child.children?.[0]?.value === key);
}

const valueNodeOf = (member: Node): Node => (member.type === 'property' ? (member.children?.[1] as Node) : member);
const nested = (place: JSONPath, value: unknown): unknown =>
  place.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);

/** `text` holds a valid object. The index -1 adds to a list, and an undefined value removes. */
export function withValue(text: string, place: JSONPath, value: unknown): string {
  let node = parseTree(text, [], { allowTrailingComma: true }) as Node;
  let member = node;
  const replaced = (next: unknown): string => {
    const changed = splice(text, node.offset, endOf(node), printed(next, text, indentAt(text, member.offset)));
    return splice(changed, member.offset, member.offset, commentLines(text, node));
  };
  for (const [depth, key] of place.entries()) {
    if (node.type !== (typeof key === 'number' ? 'array' : 'object'))
      return value === undefined ? text : replaced(nested(place.slice(depth), value));
    const found = memberOf(node, key);
    if (!found) return value === undefined ? text : appended(text, node, key, nested(place.slice(depth + 1), value));
    [member, node] = [found, valueNodeOf(found)];
  }
  if (value === undefined) {
    const rest = removed(text, member);
    return member.type === 'property' ? withValue(rest, place, undefined) : rest;
  }
  const old: unknown = getNodeValue(node);
  if (!isObject(old) || !isObject(value)) return isDeepStrictEqual(old, value) ? text : replaced(value);
  // Key by key, so that comments stay beside their keys.
  return Object.keys({ ...old, ...value }).reduce(
    (sofar, key) => withValue(sofar, [...place, key], Object.hasOwn(value, key) ? value[key] : undefined),
    text,
  );
}
