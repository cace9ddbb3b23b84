// marked only reads the text here. Its tokens become nodes, and HTML in them stays text.
import { marked, type Token, type Tokens } from 'marked';
import { type Child, el, fill } from './dom.ts';

const TAGS = {
  paragraph: 'p',
  heading: 'h3',
  strong: 'strong',
  em: 'em',
  del: 'del',
  blockquote: 'blockquote',
  list_item: 'li',
} as const;

function nodeOf(token: Token): Child {
  const inner = (): Child[] =>
    'tokens' in token && token.tokens ? token.tokens.map(nodeOf) : ['text' in token ? token.text : token.raw];
  const row = (cells: Tokens.TableCell[], tag: 'th' | 'td'): Child =>
    el('tr', {}, ...cells.map((cell) => el(tag, {}, ...cell.tokens.map(nodeOf))));
  if (Object.hasOwn(TAGS, token.type)) return el(TAGS[token.type as keyof typeof TAGS], {}, ...inner());
  switch (token.type) {
    case 'space':
      return '';
    case 'hr':
    case 'br':
      return el(token.type);
    case 'code':
      return el('pre', 'command', token.text);
    case 'codespan':
      return el('code', {}, token.text);
    case 'list':
      return fill(token.ordered ? el('ol', { start: Number(token.start) }) : el('ul'), ...token.items.map(nodeOf));
    case 'table':
      return el(
        'table',
        {},
        row(token.header, 'th'),
        ...token.rows.map((cells: Tokens.TableCell[]) => row(cells, 'td')),
      );
    // A link that a model wrote could carry what it has read to any site, so its address is shown and not followed.
    case 'link':
      return el('span', {}, ...inner(), token.href !== token.text && ` (${token.href})`);
    case 'text':
    case 'escape':
      return el('span', {}, ...inner());
    default:
      return token.raw;
  }
}

export function markdown(text: string): Child[] {
  return marked.lexer(text).map(nodeOf);
}
