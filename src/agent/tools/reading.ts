import { readdirSync } from 'node:fs';
import { relative } from 'node:path';
import { runInNewContext } from 'node:vm';
import picomatch from 'picomatch';
import * as z from 'zod/mini';
import { attempt, errorCode } from '../../core/errors.ts';
import { isWithin, shortPath } from '../../core/paths.ts';
import { clipped, count } from '../../core/words.ts';
import { isDirectory, physicalPath } from '../../effects/files/locate.ts';
import { isSecretPath } from '../../effects/files/secrets.ts';
import { absolute, entriesBelow, secretsConcern } from '../../safety/exposure.ts';
import { NOT_READABLE_AS_TEXT, textIn } from '../project.ts';
import {
  defineTool,
  described,
  readOnlyAction,
  type Tool,
  type ToolAction,
  type ToolResult,
  type Workspace,
} from './tool.ts';

const SEARCH_MS = 5000;
const LONGEST_LINE = 300;
const folderArgument = z.optional(described(z.string(), 'Default: the working directory'));

async function reading(
  path: string | undefined,
  place: Workspace,
  subject: string,
  read: (real: string) => ToolResult,
): Promise<ToolAction> {
  const { world } = place.session;
  const named = absolute(path || '.', world);
  const action = readOnlyAction(place, named);
  const concern = await secretsConcern(action.proposal.effects, place.root, world);
  const real = physicalPath(named);
  return { ...action, subject, concern, perform: async () => read(real) };
}

/** As many of the lines as fit, and within a time that a runaway pattern cannot pass. */
function firstLines(lines: Iterable<string>, room: number, noun: [string, string?]): ToolResult {
  const kept: string[] = [];
  let left = room;
  const collect = (): boolean => {
    for (const line of lines) {
      left -= line.length + 1;
      if (left < 0) return false;
      kept.push(line);
    }
    return true;
  };
  let notice = '[More were cut. Narrow the search.]';
  try {
    if (runInNewContext('collect()', { collect }, { timeout: SEARCH_MS })) notice = '';
  } catch (error) {
    if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    notice = '[The search ran out of time. Narrow it.]';
  }
  return {
    text: [...kept, notice].join('\n').trim() || 'Nothing was found.',
    outcome: `${count(kept.length, ...noun)}${notice && ', cut'}`,
  };
}

function* filesMatching(folder: string, pattern: string | undefined): Generator<string> {
  const glob = pattern?.replace(/^\.\//, '') ?? '**';
  const matches = picomatch(glob.includes('/') ? glob : `**/${glob}`, { dot: true });
  for (const { path, entry } of entriesBelow(folder)) if (entry.isFile() && matches(relative(folder, path))) yield path;
}

/** As much of a text as fits, from a line on. */
export function linesThatFit(text: string, first: number, room: number): ToolResult {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const rest = lines.slice(Math.max(first - 1, 0)).join('\n');
  if (rest.length <= room) return { text: rest || '(Nothing is there.)', outcome: count(lines.length, 'line') };
  const shown = rest.slice(0, room - 100).replace(/\n[^\n]*$/, '');
  const next = first + shown.split('\n').length;
  const isMidLine = rest[shown.length] !== '\n';
  return {
    text: `${shown}\n[Cut ${isMidLine ? 'inside a long line, whose rest only a command can show' : 'here'}. The file has ${lines.length} lines; go on with first_line ${next}.]`,
    outcome: `lines ${first} to ${next - 1} of ${lines.length}`,
  };
}

const readFile = defineTool(
  {
    name: 'read_file',
    about: 'Read a text file.',
    shape: { path: z.string(), first_line: z.optional(described(z.number(), 'To go on in a long file')) },
  },
  ({ path, first_line: first = 1 }, place) =>
    reading(path, place, path, (real) => linesThatFit(textIn(real), first, place.room)),
);

const list = defineTool(
  { name: 'list', about: 'List a folder. Folders end in a slash.', shape: { path: folderArgument } },
  ({ path }, place) =>
    reading(path, place, path || '.', (real) => {
      const entries = readdirSync(real, { withFileTypes: true });
      const names = entries.map((entry) => `${entry.name}${entry.isDirectory() ? '/' : ''}`);
      return firstLines(names.sort(), place.room, ['entry', 'entries']);
    }),
);

const glob = defineTool(
  {
    name: 'glob',
    about: 'Find files by a pattern such as "src/**/*.ts".',
    shape: { pattern: z.string().check(z.minLength(1)), path: folderArgument },
  },
  ({ pattern, path }, place) =>
    reading(path, place, `${pattern}${path ? ` in ${path}` : ''}`, (real) => {
      function* found(): Generator<string> {
        for (const file of filesMatching(real, pattern)) yield shortPath(file, place.session.world);
      }
      return firstLines(found(), place.room, ['file']);
    }),
);

const grep = defineTool(
  {
    name: 'grep',
    about: 'Search the text of files with a regular expression. It passes over dependencies and secret files.',
    shape: {
      pattern: z.string(),
      path: folderArgument,
      glob: z.optional(described(z.string(), 'Only files like this, such as "*.py"')),
      ignore_case: z.optional(z.boolean()),
    },
  },
  ({ pattern, path, glob: only, ignore_case: ignoresCase }, place) => {
    const expression = new RegExp(pattern, ignoresCase ? 'i' : '');
    const { world } = place.session;
    function* found(real: string): Generator<string> {
      for (const file of isDirectory(real) ? filesMatching(real, only || undefined) : [real]) {
        if (file !== real && (isSecretPath(file) || isWithin(file, world.driftHome))) continue;
        const text = file === real ? textIn(file) : (attempt(NOT_READABLE_AS_TEXT, () => textIn(file)) ?? '');
        for (const [index, line] of text.split(/\r?\n/).entries())
          if (line && expression.test(line))
            yield `${shortPath(file, world)}:${index + 1}:${clipped(line, LONGEST_LINE)}`;
      }
    }
    return reading(path, place, `${pattern}${path ? ` in ${path}` : ''}`, (real) =>
      firstLines(found(real), place.room, ['match', 'matches']),
    );
  },
);

export const READING_TOOLS: Tool[] = [readFile, list, glob, grep];
