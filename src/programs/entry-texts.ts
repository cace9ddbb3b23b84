// The text of Drift's own entries, and an index of it. The build puts a module in its place that reads single blocks from a file.
import * as all from './entries/all.ts';

/** secrets.txt holds no whole entries. */
const { secrets, ...FILES } = all;

const blocks = Object.entries(FILES).flatMap(([file, source]) =>
  `\n${source}`
    .split(/\n(?=program |shared )/)
    .slice(1)
    .map((text) => ({ file, text })),
);

/** The `secret` lines by program. Each word of a text is looked up here, so this is apart from the entries. */
export const SECRET_LINES: Record<string, string[]> = {};
for (const block of [...Object.values(FILES), secrets].flatMap((source) =>
  `\n${source}`.split(/\n(?=program |shared )/),
)) {
  const lines = block.match(/(?<=^ {2})secret .*/gm);
  for (const program of /^program (.*)/.exec(block)?.[1]?.split(' ') ?? []) if (lines) SECRET_LINES[program] = lines;
}

export const TEXTS: string[] = blocks.map(({ text }) => text);

/** A line for each block: its number, its file, and its heading with a blank after it. */
export const INDEX: string = blocks
  .map(({ file, text }, number) => `\n${number} ${file} ${text.split('\n', 1)} `)
  .join('');

export const textOf = (block: number): string => TEXTS[block] ?? '';
