// chats/ID.json: one conversation.

import { readdirSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { v4 as uuid } from 'uuid';
import * as z from 'zod/mini';
import { driftPath, ensureDriftHome } from '../config/home.ts';
import { attempt, DriftError, MALFORMED, MISSING } from '../core/errors.ts';
import { readText, replaceFile } from '../core/files.ts';
import { clipped } from '../core/words.ts';
import type { World } from '../effects/world.ts';
import type { Echo, Message, ToolCall } from '../model/model.ts';
import { redact } from '../secrets/redact.ts';
import { type AgentEvent, type Board, NO_OUTPUT, type Remark, type ToolStep } from './events.ts';
import { NOT_READABLE_AS_TEXT } from './project.ts';
import { summaryOfUnfinished } from './turn-changes.ts';

export interface ChatRecord extends Message {
  /** What the user typed, where the content has attachments too. Empty for a note of Drift's. */
  typed?: string;
  step?: ToolStep;
  /** With what the user typed: the id that the store has with each run of this turn. */
  turn?: string;
  /** What release 0.2 kept in its place: the ids of the turn's runs. */
  runs?: string[];
  /** What Drift said after this entry. */
  remarks?: Remark[];
}

/** What one model is told, be it the user's agent or a sub-agent. */
export interface Thread {
  entries: ChatRecord[];
  /** What the model is told in place of the entries before `upTo`. */
  summary?: { text: string; upTo: number };
  board?: Board;
}

export interface Chat extends Thread {
  version: number;
  id: string;
  cwd: string;
  updated: string;
  /** Where the model takes its shell to be. */
  folder?: string;
  /** The named agent that it was started as. */
  agent?: string | undefined;
  /** What the model has been told of the runs that are undone, by their ids. */
  undone?: Record<string, string>;
}

const FORMAT_VERSION = 1;
const ChatSchema = z.object({
  version: z.number(),
  cwd: z.string(),
  updated: z.string(),
  entries: z.array(z.object({ role: z.enum(['user', 'assistant', 'tool']), content: z.string() })),
});

const pathOf = (id: string): string => driftPath('chats', `${id}.json`);

export function newChat(cwd: string, agent?: string): Chat {
  return { version: FORMAT_VERSION, id: uuid(), cwd, updated: '', entries: [], agent };
}

function chatIds(): string[] {
  return (attempt(MISSING, () => readdirSync(driftPath('chats'))) ?? []).flatMap(
    (name) => /^(.+)\.json$/.exec(name)?.[1] ?? [],
  );
}

/** Release 0.2 kept the echo of a whole message in its first call. */
function withEchoMoved(entry: ChatRecord): ChatRecord {
  const moved = (call: ToolCall | undefined, part: 'ofMessage' | 'ofCall'): Echo | undefined => {
    const echo = call?.echo as { model: string; ofMessage?: object; ofCall?: object } | undefined;
    return echo?.[part] && { model: echo.model, fields: echo[part] };
  };
  if (!entry.calls?.some(({ echo }) => echo && !echo.fields)) return entry;
  const calls = entry.calls.map((call) => ({ ...call, echo: moved(call, 'ofCall') }));
  return { ...entry, calls, echo: moved(entry.calls[0], 'ofMessage') };
}

/** The first release kept each run with its step. */
function withRunsGathered(entries: (ChatRecord & { run?: string })[]): ChatRecord[] {
  let start: ChatRecord | undefined;
  return entries.map(({ run, ...entry }) => {
    if (entry.typed) start = entry;
    if (run && start) start.runs = [...(start.runs ?? []), run];
    return entry;
  });
}

function read(id: string): Chat {
  const chat = attempt(MALFORMED, () => JSON.parse(readText(pathOf(id)) ?? ''));
  if (chat?.version > FORMAT_VERSION)
    throw new DriftError(`The conversation ${id} was saved by a newer Drift.`, 'Upgrade Drift to go on with it.');
  if (!ChatSchema.safeParse(chat).success)
    throw new DriftError(
      `${pathOf(id)} cannot be read as a conversation.`,
      'Correct it or remove it; it was left as it is.',
    );
  return { ...chat, id, entries: withRunsGathered(chat.entries.map(withEchoMoved)) };
}

export function chatById(prefix: string): Chat {
  const [id, other] = chatIds().filter((candidate) => candidate.startsWith(prefix));
  if (!id || other)
    throw new DriftError(
      other ? `${prefix} could be several conversations.` : `There is no conversation ${prefix}.`,
      '`drift chat --resume` lists them.',
    );
  return read(id);
}

/** Newest first. */
export function savedChats(onDamage: (error: unknown) => void = () => {}): Chat[] {
  const chats = chatIds().flatMap((id) => {
    try {
      return [read(id)];
    } catch (error) {
      onDamage(error);
      return [];
    }
  });
  return chats.sort((a, b) => b.updated.localeCompare(a.updated));
}

const LOST_SECRETS =
  '[Secrets were removed from this when the conversation was saved. Never write [redacted] in their place.]';

function withoutSecrets(chat: Chat): Chat {
  const clean = redact(chat);
  for (const [index, entry] of clean.entries.entries()) {
    const original = chat.entries[index];
    // A server signs its model's reasoning, and would refuse an altered copy.
    if (!isDeepStrictEqual(entry.echo, original?.echo)) entry.echo = undefined;
    if (entry.role === 'tool' && entry.content !== original?.content) entry.content += `\n${LOST_SECRETS}`;
  }
  return clean;
}

/** If another Drift has gone on with the same conversation, this one becomes a copy, and both are kept. */
export function saveChat(chat: Chat): void {
  ensureDriftHome();
  if ((attempt(NOT_READABLE_AS_TEXT, () => read(chat.id).updated) ?? chat.updated) !== chat.updated) chat.id = uuid();
  const updated = new Date().toISOString();
  replaceFile(pathOf(chat.id), `${JSON.stringify({ ...withoutSecrets(chat), updated })}\n`);
  chat.updated = updated;
}

export function chatTitle({ entries }: Chat): string {
  return clipped((entries[0]?.typed ?? '').replace(/\s+/g, ' '), 70);
}

function outputOf({ step, content }: ChatRecord): AgentEvent[] {
  if (step?.tool !== 'shell') return [];
  // The model was told the output, and then how the step ended.
  const text = content.slice(0, Math.max(0, content.lastIndexOf(`\n[${step.outcome ?? ''}`)));
  return text && text !== NO_OUTPUT ? [{ type: 'output', id: step.id, text }] : [];
}

function eventsOf(
  { role, content, typed, calls, remarks = [] }: ChatRecord,
  index: number,
  entries: ChatRecord[],
): AgentEvent[] {
  if (role !== 'assistant') return typed ? [{ type: 'user', text: typed }, ...remarks] : remarks;
  const results = entries.slice(index + 1, index + 1 + (calls?.length ?? 0));
  const steps = results.flatMap(({ step }) => step ?? []);
  return [
    { type: 'text', text: content },
    { type: 'replied' },
    ...remarks,
    ...results.flatMap(outputOf),
    ...(steps.length > 0 ? [{ type: 'steps' as const, steps, ended: true }] : []),
  ];
}

/** The entries of each turn, from what the user typed. */
function turnsIn(entries: ChatRecord[]): ChatRecord[][] {
  const turns: ChatRecord[][] = [];
  for (const entry of entries) {
    if (entry.typed || turns.length === 0) turns.push([]);
    turns.at(-1)?.push(entry);
  }
  return turns;
}

/** The events that draw a saved conversation again. A turn that a crash left without its count gets one. */
export function replay({ entries, board, cwd }: Chat, world: World): AgentEvent[] {
  const moved: AgentEvent = { type: 'notice', text: `This conversation began in ${cwd}, and goes on in ${world.cwd}.` };
  const turns = turnsIn(entries).flatMap((own) => {
    const [events, turn] = [own.flatMap(eventsOf), own[0]?.turn];
    const isCounted = !turn || !own.some(({ calls }) => calls) || events.some(({ type }) => type === 'tally');
    return isCounted ? events : [...events, ...summaryOfUnfinished(turn, world)];
  });
  return [...turns, { type: 'board', tasks: [], notes: [], ...board }, ...(cwd === world.cwd ? [] : [moved])];
}
