import { marked } from 'marked';

/** The commands in a reply's closed `bash`, `sh` and `shell` blocks. */
export function fencedCommands(reply: string): string[] {
  const commands: string[] = [];
  void marked.walkTokens(marked.lexer(reply), (token) => {
    const isClosed = /\n\s*(```|~~~)+\s*$/.test(token.raw);
    if (token.type !== 'code' || !/^(bash|sh|shell)$/i.test(token.lang?.trim() ?? '') || !isClosed) return;
    const lines: string[] = token.text.trim().split('\n');
    // A block that shows a prompt shows output too.
    const own = lines[0]?.startsWith('$ ')
      ? lines.filter((line) => line.startsWith('$ ')).map((line) => line.slice(2))
      : lines;
    if (own.some((line) => /^\s*[^\s#]/.test(line))) commands.push(own.join('\n'));
  });
  return [...new Set(commands)];
}
