import type { ChalkInstance } from 'chalk';
import { parse } from 'unbash';
import { eachNode } from '../../effects/shell/syntax.ts';
import { visible } from './text.ts';

type Style = (text: string) => string;

/** The command in colour. Every character of it is shown. */
export function highlight(command: string, paint: ChalkInstance): string {
  if (paint.level === 0 || command.length > 5000) return visible(command);
  const styles = new Array<Style | undefined>(command.length);
  const mark = ({ pos, end }: { pos: number; end: number }, style: Style): void => void styles.fill(style, pos, end);
  const [program, flag, quoted, expansion] = [paint.bold.cyan, paint.yellow, paint.green, paint.magenta];
  eachNode(parse(command), (node) => {
    if (node.type === 'Command' && node.name) mark(node.name, program);
    else if (node.type === 'Word' && node.text.startsWith('-')) mark(node, flag);
    else if (/^(Single|Double|AnsiC)Quoted$|^HereDocBody$/.test(node.type)) mark(node, quoted);
    else if (/^(Simple|Parameter)Expansion$/.test(node.type)) mark(node, expansion);
  });
  let painted = '';
  for (let start = 0, end = 1; start < command.length; end++) {
    if (end < command.length && styles[end] === styles[start]) continue;
    painted += (styles[start] ?? paint.bold)(visible(command.slice(start, end)));
    start = end;
  }
  return painted;
}
