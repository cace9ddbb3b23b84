// The embedded engine's helper runs this when a shell has changed its folder.

import { contextFor } from '../../../context/context.ts';
import { readFolderSummary } from '../../../context/folder-summary.ts';
import { isClosed } from '../../../context/protected-folders.ts';
import { ancestors } from '../../../core/paths.ts';
import { physicalPath } from '../../../effects/files/locate.ts';
import type { ShellName } from '../../../effects/world.ts';
import { connectIfReady } from '../../../model/selection/connect.ts';
import { mannerOf, standingMessages } from '../../../planner/prompt.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

const liesInClosed = (folder: string): boolean => [folder, ...ancestors(folder)].some((place) => isClosed(place));

export const readAhead: VerbHandler = async ([shell]) => {
  const named = process.env.DRIFT_AHEAD_IN;
  if (!named || liesInClosed(named) || liesInClosed(physicalPath(named))) return 0;
  const { settings, front } = await openSession({});
  const model = await connectIfReady({ ...settings, trace_dir: '' }, front);
  if (model?.provider !== 'embedded') return 0;
  const manner = mannerOf(model, settings);
  const context = contextFor('', await readFolderSummary(physicalPath(named)), '', false);
  const standing = standingMessages(manner, context, shell as ShellName, settings);
  await model.chat({
    // What the engine keeps ends where a request begins, so there has to be one.
    messages: [...standing, { role: 'user', content: '?' }],
    stableMessages: standing.length,
    asTaught: manner.isTaught,
    maxTokens: 0,
    temperature: 0,
    topP: 1,
  });
  return 0;
};
