// The tools that change a file's text.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { DriftError } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { count } from '../../core/words.ts';
import { entryPath, exists, physicalPath } from '../../effects/files/locate.ts';
import { absolute, pathConcern } from '../../safety/exposure.ts';
import { assessWork } from '../../workflow/proposal.ts';
import { withRun } from '../../workflow/run/execute.ts';
import type { Edit } from '../events.ts';
import { exactTextIn } from '../project.ts';
import { inFormOf, plainLines } from './line-ends.ts';
import { defineTool, described, type Tool, type ToolAction, type Workspace } from './tool.ts';

/** `named` is the path as the model wrote it. If that is a link, its own name may matter too. */
function changing(verb: string, named: string, edit: Edit, precondition: string, place: Workspace): ToolAction {
  const { path, before, after } = edit;
  const name = shortPath(path, place.session.world);
  const { session } = place;
  return {
    subject: name,
    concern: pathConcern(named, place.root, session.world),
    proposal: {
      ...assessWork(place.query, { kind: 'edit', verb, files: [{ path: entryPath(named) }] }, session),
      precondition,
    },
    edit: { ...edit, path: name },
    async perform(approval) {
      const { undoable } = await withRun(approval, session, async () => {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, after);
        return { exitCode: 0 };
      });
      const outcome = before === undefined ? `created, ${count(after.trimEnd().split('\n').length, 'line')}` : 'saved';
      return {
        text: `${name} is ${before === undefined ? 'created' : 'changed'}.`,
        outcome,
        hasChangedFiles: undoable !== undefined,
      };
    },
  };
}

const writeFile = defineTool(
  {
    name: 'write_file',
    about: 'Create a file, or replace all of it.',
    shape: { path: z.string(), content: z.string() },
  },
  ({ path, content }, place) => {
    const named = absolute(path, place.session.world);
    const real = physicalPath(named);
    const before = exists(real) ? exactTextIn(real) : undefined;
    const after = before ? inFormOf(before, content) : content;
    return changing('write', named, { path: real, before, after }, `${real}\0${before}`, place);
  },
);

const editFile = defineTool(
  {
    name: 'edit_file',
    about: 'Replace one piece of text in a file.',
    shape: {
      path: z.string(),
      old_text: described(z.string().check(z.minLength(1)), 'Exactly as it stands, and long enough to occur once'),
      new_text: z.string(),
    },
  },
  ({ path, old_text: oldText, new_text: newText }, place) => {
    const named = absolute(path, place.session.world);
    const real = physicalPath(named);
    const before = exactTextIn(real);
    const parts = plainLines(before).split(plainLines(oldText) || oldText);
    if (parts.length === 1)
      throw new DriftError(`old_text is not in ${path}.`, 'Read the file, and copy the text exactly.');
    if (parts.length > 2)
      throw new DriftError(`old_text occurs ${parts.length - 1} times in ${path}.`, 'Give more of what is around it.');
    const after = inFormOf(before, parts.join(newText));
    return changing('edit', named, { path: real, before, after }, real, place);
  },
);

export const EDITING_TOOLS: Tool[] = [writeFile, editFile];
