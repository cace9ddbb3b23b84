// The page's routes. Each checks its input, and hands it to what the terminal uses too.

import * as z from 'zod/mini';
import { chatTitle, savedChats } from '../../agent/chats.ts';
import { runsByTurn } from '../../agent/undo.ts';
import { SETTINGS } from '../../config/schema.ts';
import { shortPath } from '../../core/paths.ts';
import type { World } from '../../effects/world.ts';
import { canUndo, undoState } from '../../store/runs/record.ts';
import type { Session } from '../../workflow/front.ts';
import { recoverRuns } from '../../workflow/run/recovery.ts';
import { oneLine } from '../terminal/text.ts';
import { HttpError } from './auth.ts';
import { untilChanged } from './cache.ts';
import type { PageConversation } from './conversation.ts';
import { saveFile, sourceOf } from './editing.ts';
import { fileIn, folderIn } from './files.ts';
import type { ChatSummary, PanelSettings } from './protocol.ts';
import type { LiveSettings } from './settings.ts';
import { changesOf, runs, timeline } from './timeline.ts';
import { planUndo, undoOrRedoOnPage } from './undo.ts';
import { deletedHere, planRestore, restoreOnPage, versionsOfPath } from './versions.ts';

export type ApiRoute = (input: unknown) => unknown;

function taking<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  handle: (input: z.infer<z.ZodMiniObject<Shape>>) => unknown,
): ApiRoute {
  return (input) => {
    const parsed = z.object(shape).safeParse(input);
    if (!parsed.success) throw new HttpError(400, `"${parsed.error.issues[0]?.path.join('.')}" is missing or wrong.`);
    return handle(parsed.data);
  };
}

function chats({ cwd, home }: World): ChatSummary[] {
  return savedChats().map((chat) => ({
    id: chat.id,
    title: oneLine(chatTitle(chat)),
    updated: chat.updated,
    folder: chat.cwd === cwd ? undefined : oneLine(shortPath(chat.cwd, { cwd: '/', home })),
  }));
}

export function routesOf(session: Session, live: LiveSettings, conversation: PageConversation): Map<string, ApiRoute> {
  const { world } = session;
  const id = z.string().check(z.regex(/^[\w-]{4,40}$/));
  const name = z.string().check(z.regex(/^[^\0]*$/));
  const [path, reach] = [z.optional(name), z.enum(['turn', 'later', 'group'])];
  const limit = z.optional(z.string().check(z.regex(/^[1-9]\d{0,6}$/)));
  const version = { path: name.check(z.minLength(1)), from: z.optional(id) };
  const target = { id, runs: z.optional(z.array(id).check(z.minLength(1))), reach: z.optional(reach) };
  const changeable = {
    provider: z.optional(SETTINGS.provider.schema()),
    model: z.optional(z.string().check(z.trim())),
    tools: z.optional(SETTINGS.tools.schema()),
    chat_auto: z.optional(z.boolean()),
  };
  const listing = (list: (world: World, search: string, most: number) => unknown): ApiRoute => {
    const cached = untilChanged(['history.jsonl', 'snapshots'], (search: string, most: number) =>
      list(world, search, most),
    );
    return taking({ search: z.optional(z.string()), limit }, async (input) => {
      await recoverRuns(session);
      return cached(input.search?.trim() ?? '', Number(input.limit ?? 100));
    });
  };
  const panel = async (): Promise<PanelSettings> => ({ ...(await live.panel()), isAutoNow: conversation.isAuto });
  const saved = untilChanged(['chats'], () => chats(world));
  const ofChat = untilChanged(['snapshots'], (_chat: string) =>
    runsByTurn(conversation.chat)
      .flat()
      .map((run) => ({ id: run.id, undo: undoState(run), canUndo: canUndo(run) })),
  );
  return new Map<string, ApiRoute>([
    ['GET /api/history', listing(runs)],
    ['GET /api/timeline', listing(timeline)],
    [
      'GET /api/changes',
      taking({ id, reach: z.optional(z.literal('turn')) }, (input) =>
        changesOf(input.id, input.reach === 'turn', world),
      ),
    ],
    ['GET /api/undo-plan', taking({ id, reach }, (input) => planUndo(input.id, input.reach, session))],
    ['POST /api/undo', taking(target, (input) => undoOrRedoOnPage('undo', input, session))],
    ['POST /api/redo', taking(target, (input) => undoOrRedoOnPage('redo', input, session))],
    ['GET /api/deleted', () => deletedHere(session)],
    ['GET /api/versions', taking({ path: version.path }, (input) => versionsOfPath(input.path, session))],
    ['GET /api/restore-plan', taking(version, (input) => planRestore(input.path, input.from, session))],
    ['POST /api/restore', taking(version, (input) => restoreOnPage(input.path, input.from, session))],
    [
      'GET /api/folder',
      taking({ path, limit }, (input) => folderIn(input.path ?? '', Number(input.limit ?? Infinity), world)),
    ],
    ['GET /api/file', taking({ path }, (input) => fileIn(input.path ?? '', world))],
    ['GET /api/source', taking({ path: name }, (input) => sourceOf(input.path, world))],
    [
      'POST /api/source',
      taking({ path: name, text: z.string(), version: z.string() }, (input) => saveFile(input.path, input, session)),
    ],
    ['GET /api/chats', () => saved()],
    ['GET /api/undoable', () => ofChat(conversation.chat.id).flatMap((run) => (run.canUndo ? run.id : []))],
    ['GET /api/chat-runs', () => Object.fromEntries(ofChat(conversation.chat.id).map((run) => [run.id, run.undo]))],
    ['GET /api/settings', () => panel()],
    [
      'POST /api/settings',
      taking(changeable, async (changes) => {
        await live.change(changes);
        conversation.followSettings(changes.chat_auto !== undefined);
        return panel();
      }),
    ],
  ]);
}
