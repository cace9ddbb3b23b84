import type { Explained } from '../../../workflow/explain/explain.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';

const WIDEST_PIECE = 22;

export function explanationRows(page: Output, pieces: readonly Explained[]): string[] {
  const { bold, cyan, yellow, magenta, dim, red } = page.paint;
  const colours = { program: bold.cyan, subcommand: cyan, flag: yellow, operand: page.paint, syntax: magenta };
  const labelOf = ({ text, kind }: Explained): string =>
    (kind === 'program' || kind === 'syntax' ? '  ' : '    ') + oneLine(text);
  const indent =
    Math.max(...pieces.map((piece) => labelOf(piece).length).filter((width) => width <= WIDEST_PIECE), 8) + 2;
  return pieces.flatMap((piece) => {
    const { kind, term, text, found } = piece;
    const label = labelOf(piece);
    const meaning =
      (found ? oneLine(piece.meaning) : red(piece.meaning)) +
      (term && term !== text ? dim(`  (${oneLine(term)})`) : '');
    if (piece.meaning === '') return [colours[kind](label)];
    return label.length + 2 > indent
      ? [colours[kind](label), ...page.rows(meaning, { indent })]
      : page.rows(meaning, { label: colours[kind](label.padEnd(indent)), indent });
  });
}
