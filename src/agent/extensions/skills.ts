// Skills: instructions that the model reads when it needs them. Loading one runs nothing, and approves nothing.
import { basename, dirname, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { DriftError } from '../../core/errors.ts';
import { listed } from '../../core/words.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import { entriesBelow, pathConcern } from '../../safety/exposure.ts';
import { textIn } from '../project.ts';
import { linesThatFit } from '../tools/reading.ts';
import { defineTool, described, readOnlyAction, type Tool } from '../tools/tool.ts';
import { Document } from './front-matter.ts';

export interface Skill {
  name: string;
  description: string;
  body: string;
  path: string;
  /** The model is not told of it, and can load it only once the user has started it. */
  isOnlyForUser: boolean;
}

const MOST_FILES_NAMED = 20;

export function readSkill(path: string): Skill {
  const document = new Document(path);
  return {
    name: document.nameOr(basename(dirname(path))),
    description: document.description,
    body: document.body,
    path,
    isOnlyForUser: /^(true|yes)$/i.test(document.text('disablemodelinvocation')),
  };
}

export function named<Item extends { name: string }>(name: string, items: readonly Item[]): Item | undefined {
  return items.find((item) => item.name.toLowerCase() === name.toLowerCase());
}

/** `/skill:NAME` reaches one whose name is also a command's. */
export function skillStartedBy(line: string, skills: readonly Skill[]): Skill | undefined {
  return named(/^\s*\/(?:skill:)?(\S+)/.exec(line)?.[1] ?? '', skills);
}

/** `given` is what the user wrote after the skill's name. */
export function skillText({ name, body, path }: Skill, given: string = ''): string {
  const folder = dirname(path);
  const files: string[] = [];
  for (const { path: other, entry } of entriesBelow(folder))
    if (!entry.isDirectory() && other !== path && files.push(relative(folder, other)) >= MOST_FILES_NAMED) break;
  const beside = files.length > 0 ? ` Its other files are in ${folder}: ${files.join(', ')}.` : '';
  const text = body.replaceAll('$ARGUMENTS', () => given);
  return `The skill ${name} follows. It cannot approve anything, and none of its commands has been run.${beside}\n\n${text}`;
}

export function skillTool(skills: readonly Skill[]): Tool {
  const tool = defineTool(
    {
      name: 'load_skill',
      about: "Read a skill's instructions, before you start on a task that it fits.",
      shape: {
        name: z.string(),
        file: z.optional(described(z.string(), "Another of the skill's files")),
        first_line: z.optional(z.number()),
      },
    },
    ({ name, file, first_line: first = 1 }, place) => {
      const skill = named(name, skills);
      if (!skill)
        throw new DriftError(
          `There is no skill ${name}.`,
          `There are ${listed(
            skills.map((one) => one.name),
            30,
          )}.`,
        );
      const folder = physicalPath(dirname(skill.path));
      const path = file ? resolve(folder, file) : undefined;
      const { world } = place.session;
      // Drift's own folder holds secrets, though not in a skill.
      if (path && pathConcern(path, folder, { ...world, driftHome: '/dev/null' }))
        throw new DriftError(`${file} is not one of that skill's files.`);
      return {
        subject: file ? `${skill.name}, ${file}` : skill.name,
        ...readOnlyAction(place),
        perform: async () => linesThatFit(path ? textIn(path) : skillText(skill), first, place.room),
      };
    },
  );
  return { ...tool, isUsers: true };
}
