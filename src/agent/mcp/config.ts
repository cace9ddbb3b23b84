// One entry of `mcpServers`, in the form that other clients use.
import * as z from 'zod/mini';
import { DriftError } from '../../core/errors.ts';

const texts = z.optional(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])));
const EntrySchema = z.object({
  type: z.optional(z.string()),
  command: z.optional(z.string()),
  args: z.optional(z.array(z.union([z.string(), z.number()]))),
  env: texts,
  cwd: z.optional(z.string()),
  url: z.optional(z.string()),
  httpUrl: z.optional(z.string()),
  headers: texts,
  /** For one call, in milliseconds. */
  timeout: z.optional(z.number().check(z.positive())),
});

export type Program = { command: string; args: string[]; env: Record<string, string>; cwd: string | undefined };
export type Address = { url: URL; headers: Record<string, string> };
export type ServerEntry = (Program | Address) & { timeoutMs: number };

const CALL_MS = 60_000;

function expanded(value: string | number | boolean): string {
  return String(value).replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback: string | undefined) => {
    const text = process.env[name] || (fallback ?? process.env[name]);
    if (text === undefined) throw new DriftError(`It needs the variable ${name}, which is not set.`);
    return text;
  });
}

const eachExpanded = (values: z.infer<typeof texts> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, expanded(value)]));

export function isTurnedOff(written: unknown): boolean {
  const { disabled, enabled } = Object(written);
  return disabled === true || enabled === false;
}

export function serverEntry(written: unknown): ServerEntry {
  const { data, error } = EntrySchema.safeParse(written);
  if (!data)
    throw new DriftError(
      `Its ${error.issues[0]?.path.length ? `"${String(error.issues[0].path[0])}"` : 'entry'} is not written as it should be.`,
    );
  const { type, command, args = [], cwd, httpUrl, url = httpUrl, timeout: timeoutMs = CALL_MS } = data;
  if (type === 'sse' || type === 'ws')
    throw new DriftError(`Drift does not speak "${type}".`, 'Give its Streamable HTTP address, with the type "http".');
  if (command)
    return {
      command: expanded(command),
      args: args.map(expanded),
      env: eachExpanded(data.env),
      cwd: cwd && expanded(cwd),
      timeoutMs,
    };
  const address = expanded(url ?? '');
  if (!/^https?:/.test(address) || !URL.canParse(address))
    throw new DriftError('It needs a "command", or a "url" that starts with http.');
  return { url: new URL(address), headers: eachExpanded(data.headers), timeoutMs };
}
