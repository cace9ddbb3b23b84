// The page's routes. Each checks its input, and hands it to what the terminal uses too.
import * as z from 'zod/mini';
import { savedChats, titleOf } from '../../agent/chats.ts';
import { writeSetting } from '../../config/edit.ts';
import { SETTINGS, TOOL_NAMES } from '../../config/schema.ts';
import { loadSettings } from '../../config/settings.ts';
import { shortPath } from '../../core/paths.ts';
import { projectRoot } from '../../effects/world.ts';
import { shelf } from '../../model/library.ts';
import type { Session } from '../../workflow/front.ts';
import { fileIn, folderIn } from './files.ts';
import { Refusal } from './gate.ts';
import type { ChatSummary, PanelSettings } from './protocol.ts';
import { changesOf, restore, runs } from './timeline.ts';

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

async function panelSettings({ settings, world }: Session): Promise<PanelSettings> {
  const installed = (await shelf(settings)).filter((model) => model.installed);
  return {
    project: shortPath(projectRoot(world), { cwd: '/', home: world.home }),
    provider: settings.provider,
    model: settings.model,
    models: [...new Set(installed.map(({ name }) => name))],
    tools: Object.fromEntries(TOOL_NAMES.map((name) => [name, settings.tools[name] ?? 'safe'])),
  };
}

export function routesOf(session: Session): Map<string, Route> {
  const { world } = session;
  const id = z.string().check(z.regex(/^[\w-]{4,40}$/));
  const path = z.optional(z.string().check(z.regex(/^[^\0]*$/)));
  const changeable = {
    provider: z.optional(SETTINGS.provider.schema()),
    model: z.optional(z.string()),
    tools: z.optional(SETTINGS.tools.schema()),
  };
  return new Map<string, Route>([
    [
      'GET /api/history',
      taking(
        { search: z.optional(z.string()), limit: z.optional(z.string().check(z.regex(/^[1-9]\d{0,4}$/))) },
        ({ search, limit }) => runs(session, search, Number(limit ?? 100)),
      ),
    ],
    ['GET /api/changes', taking({ id }, (input) => changesOf(input.id, world))],
    ['POST /api/undo', taking({ id }, (input) => restore('undo', input.id, session))],
    ['POST /api/redo', taking({ id }, (input) => restore('redo', input.id, session))],
    ['GET /api/folder', taking({ path }, (input) => folderIn(input.path ?? '', world))],
    ['GET /api/file', taking({ path }, (input) => fileIn(input.path ?? '', world))],
    [
      'GET /api/chats',
      (): ChatSummary[] => savedChats().map((chat) => ({ id: chat.id, title: titleOf(chat), updated: chat.updated })),
    ],
    ['GET /api/settings', () => panelSettings(session)],
    [
      'POST /api/settings',
      taking(changeable, (changes) => {
        loadSettings();
        for (const [key, value] of Object.entries(changes)) writeSetting(key, value);
        Object.assign(session.settings, loadSettings(), changes);
        return panelSettings(session);
      }),
    ],
  ]);
}
