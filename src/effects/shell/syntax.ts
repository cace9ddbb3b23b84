import { forEachChild, type ParsedScript, parse, type SyntaxNode } from 'unbash';

export const LONGEST_COMMAND = 100_000;
export const DEEPEST_NESTING = 200;

/** Calls `visit` on each node, parents first, down to the nesting limit. */
export function eachNode(node: SyntaxNode, visit: (node: SyntaxNode) => void, depth: number = 0): void {
  visit(node);
  if (depth < DEEPEST_NESTING) forEachChild(node, (child) => eachNode(child, visit, depth + 1));
}

/** Why bash would reject the command, if it would. */
export function syntaxFault(command: string): string | undefined {
  if (command.length > LONGEST_COMMAND) return 'it is too long';
  if (command.includes('\0')) return 'it holds a NUL character';
  const script = parse(command);
  let fault = script.commands.length === 0 ? 'it holds no command' : undefined;
  eachNode(script, (node) => {
    if (node.type === 'Script') fault ??= node.errors?.[0]?.message;
    if (node.type === 'HereDoc' && !node.closing) fault ??= 'a here-document is not closed';
  });
  return fault;
}

/** Whether `&& next` can follow the text and apply to all of it, and `previous &&` can stand before it. */
function chains(command: string, { commands }: ParsedScript): boolean {
  const [only, ...more] = commands;
  if (!only || more.length > 0 || only.background || only.command.end !== command.length) return false;
  if (command.includes('\n') || command.endsWith('\\')) return false;
  return only.command.type !== 'AndOr' || !only.command.operators.includes('||');
}

/** Steps as one line that stops at the first failure. */
export function joinSteps(steps: readonly string[]): string {
  if (steps.length === 1) return steps.join('');
  const grouped = (step: string): string => {
    if (chains(step, parse(step))) return step;
    return /[\n#]|[;&\\]\s*$/.test(step) ? `{ ${step}\n}` : `{ ${step}; }`;
  };
  return steps.map(grouped).join(' && ');
}
