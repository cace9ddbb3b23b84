// Tool calls as text: for engines that take no tools, and from models that write them out all the same.
import { parseTree } from 'jsonc-parser';
import { attempt, MALFORMED } from '../../core/errors.ts';
import type { ToolCall, ToolSpec } from '../../model/model.ts';

/** Where a call may begin: a tag, or an object with a tool's name, perhaps in a list or a code block. */
const OPENING =
  /<(?:tool_call|tools|function_call|function=|\|python_tag\|)|\[TOOL_CALLS\]|(?:```\w*\s*(?:<\w+>\s*)?)?(?:\[\s*)?\{\s*"(?:name|type|function|arguments)"\s*:/g;
export const MARK = /<(tool_call|tools|function_call)>|\[TOOL_CALLS\]/;
const OBJECT = /\{\s*"(?:name|function|arguments)"\s*:/g;
const IN_TAGS = /<function=([\w-]+)>(.*?)<\/function>/gs;
const MOST_TRIED = 200;

export function toolsAsText(tools: readonly ToolSpec[]): string {
  return `You have these tools:\n<tools>\n${tools.map((tool) => JSON.stringify(tool)).join('\n')}\n</tools>\nTo call one, write it like this and stop. You will be shown its result.\n<tool_call>\n{"name": <the tool's name>, "arguments": <a JSON object>}\n</tool_call>`;
}

export function callAsText({ name, arguments: given }: ToolCall): string {
  return `<tool_call>\n{"name": ${JSON.stringify(name)}, "arguments": ${given || '{}'}}\n</tool_call>`;
}

/** The part of a reply that cannot turn out to be a call. */
export const beforeCalls = (text: string): string => text.slice(0, [...text.matchAll(OPENING)][0]?.index);

function taggedArguments(body: string, { parameters }: ToolSpec): string {
  const { properties = {} } = parameters as { properties?: Record<string, { type?: string }> };
  const pairs = [...body.matchAll(/<parameter=(\w+)>\n?(.*?)\n?<\/parameter>/gs)].map(([, key = '', value = '']) => [
    key,
    properties[key]?.type === 'string' ? value : (attempt(MALFORMED, () => JSON.parse(value)) ?? value),
  ]);
  return pairs.length > 0 ? JSON.stringify(Object.fromEntries(pairs)) : body.trim();
}

function* callsAsJson(text: string): Generator<{ at: number; name: string; arguments: string }> {
  let end = 0;
  for (const { index: at } of [...text.matchAll(OBJECT)].slice(0, MOST_TRIED)) {
    const length = at < end ? 0 : (parseTree(text.slice(at))?.length ?? 0);
    const whole = attempt(MALFORMED, () => JSON.parse(text.slice(at, at + length)));
    if (!whole) continue;
    end = at + length;
    const { name, description, parameters, arguments: given = parameters } = whole.function ?? whole;
    // With a description, it is a tool's definition.
    if (given && !description) yield { at, name, arguments: typeof given === 'string' ? given : JSON.stringify(given) };
  }
}

/**
 * What follows the calls is dropped, because a model that goes on makes their results up. With `knowsBetter`, the model
 * has shown that it can mark a call, so bare JSON in the midst of its prose is only quoted.
 */
export function writtenCalls(
  reply: string,
  tools: readonly ToolSpec[],
  knowsBetter: boolean = false,
): { text: string; calls: ToolCall[] } {
  const [text = ''] = reply.split('<tool_response>', 1);
  const toolNamed = (name: unknown): ToolSpec | undefined => tools.find((tool) => tool.name === name);
  const tagged = [...text.matchAll(IN_TAGS)].flatMap(({ 1: name, 2: body = '', index: at }) => {
    const tool = toolNamed(name);
    return tool ? { at, name: tool.name, arguments: taggedArguments(body, tool) } : [];
  });
  const isTagged = text.includes('<tool_call>');
  // In a tag, even a tool that does not exist is a call, so that the model hears of its mistake.
  const found =
    tagged.length > 0
      ? tagged
      : [...callsAsJson(text)].filter(({ name }) => toolNamed(name) || (isTagged && typeof name === 'string'));
  const isBare = tagged.length === 0 && !MARK.test(text);
  const hasProse = beforeCalls(text).trim() !== '' || !/[}\]]\s*(```\s*)?$/.test(text);
  if (found.length === 0 || (knowsBetter && isBare && hasProse)) return { text: reply, calls: [] };
  const openings = [...text.slice(0, (found[0]?.at ?? 0) + 20).matchAll(OPENING)].map(({ index }) => index);
  const start = openings.find((index) => !/[}.]\s/.test(text.slice(index, found[0]?.at)));
  return { text: text.slice(0, start).trimEnd(), calls: found.map(({ at: _, ...call }) => ({ id: '', ...call })) };
}
