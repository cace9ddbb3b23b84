// Reads scenes: a folder's card, and the exchanges that happen there.
import { Folder } from './folder.mjs';
import { Values } from './slots.mjs';

const EXCHANGE = /^((?:~ .+\n)*)([?!+]) (.+)\n((?:[|>].*\n)*)\$ (.+)/gm;

export const blocksIn = (text) => text.split(/^(?=@ )/m);

export function exampleFrom(text) {
  const [request, command] = text.split(' => ');
  return { request, command };
}

/** `lines` start with the one that has `@`. */
export function folderFrom([first, ...lines], values) {
  const folder = new Folder(first.slice(2), values);
  for (const [index, line] of lines.entries()) {
    if (line.startsWith('= ')) {
      const end = [...lines, ''].findIndex((other, at) => at > index && !other.startsWith(':'));
      folder.write(
        line.slice(2),
        lines.slice(index + 1, end).map((content) => content.slice(2)),
      );
      folder.written.add(line.slice(2));
    } else if (/^[^:#]/.test(line)) folder.learn(line);
  }
  return folder;
}

function sceneFrom(block, chance) {
  const folder = folderFrom(block.split(/\n[?!~] /, 1)[0].split('\n'), new Values(chance));
  const exchanges = [];
  for (const [, examples, mark, words, quoted, reply] of block.matchAll(EXCHANGE)) {
    const text = quoted.replace(/^. ?/gm, '').replace(/\n$/, '');
    exchanges.push({
      [mark === '!' ? 'failed' : 'request']: words,
      follows: mark === '+' ? exchanges.at(-1) : undefined,
      [quoted.startsWith('>') ? 'terminal' : 'piped']: text,
      examples: [...examples.matchAll(/^~ (.+)/gm)].map(([, example]) => exampleFrom(example)),
      reply,
    });
  }
  if (exchanges.length !== block.match(/^\$ /gm)?.length)
    throw new Error(`A command has no request in the scene ${block.split('\n', 1)}.`);
  return { folder, exchanges };
}

export const scenesIn = (text, chance) =>
  blocksIn(text)
    .filter((block) => block.startsWith('@ '))
    .map((block) => sceneFrom(block, chance));
