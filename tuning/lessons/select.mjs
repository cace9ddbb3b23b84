// Which lessons the command line asks for.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chanceFrom } from './chance.mjs';
import { lessonFrom } from './prompts.mjs';
import { scenesIn } from './scenes.mjs';
import { scenesFor, tasksIn } from './tasks.mjs';

export function filesIn(kind) {
  const folder = fileURLToPath(new URL(`../${kind}`, import.meta.url));
  return readdirSync(folder)
    .sort()
    .map((name) => `${folder}/${name}`);
}

const ALL_FILES = ['scenes', 'tasks'].flatMap(filesIn);

/** `files` are taken whole, their tasks `draws` times with other values. Of all other files, the share `replay` is taken. */
export function lessonsFrom(files, { draws = 1, replay = 0, seed = 1 } = {}) {
  const chance = chanceFrom(seed);
  const named = files.length > 0 ? files.map((file) => resolve(file)) : ALL_FILES;
  const [scenes, tasks] = [[], []];
  for (const file of new Set([...named, ...(replay > 0 ? ALL_FILES : [])])) {
    const text = readFileSync(file, 'utf8').replace(/^\ufeff|\r/g, '');
    const isNamed = named.includes(file);
    const share = (items) => (isNamed ? items : chance.shuffled(items).slice(0, Math.round(items.length * replay)));
    if (basename(dirname(file)) !== 'tasks') scenes.push(...share(scenesIn(text, chance)));
    else
      tasks.push(
        ...Array(isNamed ? Number(draws) : 1)
          .fill(share(tasksIn(text)))
          .flat(),
      );
  }
  return chance.shuffled([...scenes, ...scenesFor(tasks, chance)]).map(lessonFrom);
}
