// The page's routes. Each checks its input, and hands it to what the terminal uses too.

import * as z from 'zod/mini';
import { runsByTurn, savedChats, titleOf } from '../../agent/chats.ts';
import { SETTINGS } from '../../config/schema.ts';
import { shortPath } from '../../core/paths.ts';
import type { World } from '../../effects/world.ts';
import { loadSnapshot } from '../../store/runs/load.ts';
import { canUndo } from '../../store/runs/record.ts';
import type { Session } from '../../workflow/front.ts';
import { recoverRuns } from '../../workflow/run/recovery.ts';
import { oneLine } from '../terminal/text.ts';
import { Refusal } from './auth.ts';
import { untilChanged } from './cache.ts';
import type { PageConversation } from './conversation.ts';
import { saveFile, sourceOf } from './editing.ts';
import { fileIn, folderIn } from './files.ts';
import type { ChatSummary } from './protocol.ts';
import type { LiveSettings } from './settings.ts';
import { changesOf, planUndo, restore, runs } from './timeline.ts';

export type Route = (input: unknown) => unknown;

function taking<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  handle: (input: z.infer<z.ZodMiniObject<Shape>>) => unknown,
): Route {
  return (input) => {
    const parsed = z.object(shape).safeParse(input);
    if (!parsed.success) throw new Refusal(400, `"${parsed.error.issues[0]?.path.join('.')}" is missing or wrong.`);
    return handle(parsed.data);
  };
}

function chats({ cwd, home }: World): ChatSummary[] {
  return savedChats().map((chat) => ({
    id: chat.id,
    title: oneLine(titleOf(chat)),
    updated: chat.updated,
    folder: chat.cwd === cwd ? undefined : oneLine(shortPath(chat.cwd, { cwd: '/', home })),
  }));
}

function undoableAmong(ids: string[]): string[] {
  return ids
    .flatMap((id) => loadSnapshot(id) ?? [])
    .filter(canUndo)
    .map(({ id }) => id);
}

export function routesOf(session: Session, live: LiveSettings, talk: PageConversation): Map<string, Route> {
  const { world } = session;
  const id = z.string().check(z.regex(/^[\w-]{4,40}$/));
  const name = z.string().check(z.regex(/^[^\0]*$/));
  const [path, reach] = [z.optional(name), z.enum(['turn', 'later'])];
  const target = { id, runs: z.optional(z.array(id).check(z.minLength(1))), reach: z.optional(reach) };
  const changeable = {
    provider: z.optional(SETTINGS.provider.schema()),
    model: z.optional(z.string().check(z.trim())),
    tools: z.optional(SETTINGS.tools.schema()),
    chat_auto: z.optional(z.boolean()),
  };
  const history = untilChanged(['history.jsonl', 'snapshots'], (search: string, most: number) =>
    runs(world, search, most),
  );
  const saved = untilChanged(['chats'], () => chats(world));
  const undoable = untilChanged(['snapshots'], undoableAmong);
  return new Map<string, Route>([
    [
      'GET /api/history',
      taking(
        { search: z.optional(z.string()), limit: z.optional(z.string().check(z.regex(/^[1-9]\d{0,4}$/))) },
        async ({ search = '', limit }) => {
          await recoverRuns(session);
          return history(search, Number(limit ?? 100));
        },
      ),
    ],
    ['GET /api/changes', taking({ id }, (input) => changesOf(input.id, world))],
    ['GET /api/undo-plan', taking({ id, reach }, (input) => planUndo(input.id, input.reach, session))],
    ['POST /api/undo', taking(target, (input) => restore('undo', input, session))],
    ['POST /api/redo', taking(target, (input) => restore('redo', input, session))],
    ['GET /api/folder', taking({ path }, (input) => folderIn(input.path ?? '', world))],
    ['GET /api/file', taking({ path }, (input) => fileIn(input.path ?? '', world))],
    ['GET /api/source', taking({ path: name }, (input) => sourceOf(input.path, world))],
    [
      'POST /api/source',
      taking({ path: name, text: z.string(), version: z.string() }, (input) => saveFile(input.path, input, session)),
    ],
    ['GET /api/chats', () => saved()],
    ['GET /api/undoable', () => undoable(runsByTurn(talk.chat).flat())],
    ['GET /api/settings', () => live.panel()],
    ['POST /api/settings', taking(changeable, (changes) => live.change(changes))],
  ]);
}
