// The project's files, for the viewer.

import { readdirSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { common, createLowlight } from 'lowlight';
import { textIn } from '../../agent/project.ts';
import { isDirectory, physicalPath } from '../../effects/files/locate.ts';
import { projectRoot, type World } from '../../effects/world.ts';
import { absolute, pathConcern } from '../../safety/exposure.ts';
import { readable } from '../terminal/text.ts';
import { concernText } from '../wording/concerns.ts';
import { HttpError } from './auth.ts';
import type { FolderEntry, Highlighted } from './protocol.ts';

type Node = ReturnType<typeof highlighter.highlight>['children'][number];

const LONGEST_HIGHLIGHTED = 200_000;
const MOST_LINES = 20_000;
const highlighter = createLowlight(common);

export function inProject(path: string, world: World): string {
  const root = projectRoot(world);
  const named = absolute(path.startsWith('/') ? path : `./${path}`, { ...world, cwd: root });
  const concern = pathConcern(named, root, world);
  if (concern) throw new HttpError(403, `The page does not show this: ${concernText(concern)}`);
  return physicalPath(named);
}

export function folderIn(path: string, most: number, world: World): FolderEntry[] {
  const folder = inProject(path, world);
  if (!isDirectory(folder)) throw new HttpError(404, 'There is no such folder.');
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== '.git')
    .map((entry) => ({
      name: entry.name,
      isFolder: entry.isDirectory() || (entry.isSymbolicLink() && isDirectory(`${folder}/${entry.name}`)),
    }))
    .sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || a.name.localeCompare(b.name))
    .slice(0, most);
}

function* piecesOf(nodes: Node[], kind: string): Generator<[string, string]> {
  for (const node of nodes) {
    if (node.type === 'text') yield [kind, node.value];
    if (node.type === 'element')
      yield* piecesOf(node.children, String([node.properties.className].flat()[0]).replace('hljs-', ''));
  }
}

export function fileIn(path: string, world: World): Highlighted {
  const file = inProject(path, world);
  const text = readable(textIn(file).replace(/\r?\n$/, ''));
  const language = (extname(file).slice(1) || basename(file)).toLowerCase();
  const isKnown = highlighter.registered(language) && text.length <= LONGEST_HIGHLIGHTED;
  const lines: Highlighted = [[]];
  for (const [kind, piece] of isKnown
    ? piecesOf(highlighter.highlight(language, text).children, '')
    : [['', text] as const]) {
    for (const [index, part] of piece.split('\n').entries()) {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push([kind, part]);
    }
  }
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), [['comment', '[The rest is not shown.]']]] : lines;
}
