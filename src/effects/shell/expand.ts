// Words to values, as the shell would expand them.

import { dirname } from 'node:path';
import type { ParsedScript, SyntaxNode, Word, WordPart } from 'unbash';
import { forEachChild, parse } from 'unbash';
import { fromBytes } from '../../core/file-names.ts';
import { isWithin } from '../../core/paths.ts';
import { nativeFlavour } from '../../programs/arguments.ts';
import { type EffectCollector, LimitReached } from '../collector.ts';
import { isDirectory } from '../files/locate.ts';
import { expandFirstBrace, isOpenRange } from './braces.ts';
import { hasOwnExpansion } from './dialect.ts';
import { escapeGlob, expandGlob, hasWildcard, mayMatch, possibleMatches, splitGlob } from './glob.ts';
import { parameter, variable, variableValues } from './parameter.ts';
import type { ShellState } from './state.ts';
import { streamText } from './streams.ts';
import { DEEPEST_NESTING, LONGEST_COMMAND } from './syntax.ts';
import {
  after,
  concat,
  isExact,
  isKnown,
  joinValues,
  literal,
  type Stream,
  someName,
  taintOf,
  UNKNOWN_IN_CODE,
  unknown,
  type Value,
} from './value.ts';

/** Follows a script in a subshell, and returns what it prints. */
export type Subshell = (script: ParsedScript | undefined, feeds: boolean) => Stream;

/** Marks the end of one field and the start of the next. */
const BREAK = literal('');
const MOST_MATCHES = 20_000;

/** The text of a `$'…'` with bytes above 127, which the parser would lose where they are not UTF-8. */
function withBytes(quoted: string): Value | undefined {
  const asCharacters = quoted.replace(/\\(?:x([89a-fA-F][\da-fA-F])|([23][0-7]{2})|.)/gs, (whole, hex, octal) =>
    (hex ?? octal) ? String.fromCharCode(Number.parseInt(hex ?? octal, hex ? 16 : 8)) : whole,
  );
  if (asCharacters === quoted) return undefined;
  const { command } = parse(asCharacters).commands[0] ?? {};
  const text = command?.type === 'Command' && !/[^\0-\x7f]|\\u/i.test(quoted) ? command.name?.value : undefined;
  return text === undefined ? unknown(quoted) : literal(fromBytes(Buffer.from(text, 'latin1')));
}

export class Expander {
  readonly collector: EffectCollector;
  readonly shell: ShellState;
  private readonly subshell: Subshell;
  private depth = 0;

  constructor(collector: EffectCollector, shell: ShellState, subshell: Subshell) {
    this.collector = collector;
    this.shell = shell;
    this.subshell = subshell;
  }

  /** A word as arguments: braces, splitting and globs apply. */
  fields(word: Word): Value[] {
    this.collector.spend(1);
    const alternatives = expandFirstBrace(word, (braces) => this.isOpenRange(braces));
    if (alternatives) {
      if (!this.collector.canAfford(alternatives.length * (1 + word.text.length / 20)))
        return [this.single(word), unknown(word.text)];
      this.collector.spend((alternatives.length * word.text.length) / 20);
      return this.nested(() => alternatives.flatMap((alternative) => this.fields(alternative)));
    }
    const groups: Value[][] = [[]];
    for (const piece of this.pieces(word, true)) {
      if (piece === BREAK) groups.push([]);
      else groups.at(-1)?.push(piece);
    }
    const values = groups.filter((group) => group.length > 0).map((group) => this.joined(group));
    const [only] = values;
    if (only && values.length === 1 && (!isExact(only) || word.text.startsWith('~')) && !only.deep) {
      values[0] = { ...only, shown: word.text.replaceAll('"', '') };
    }
    const typedGlob = word.parts?.some((part) => part.type === 'Glob');
    // bash can take all the rest of the word into an equivalence class.
    if (typedGlob && word.text.includes('[='))
      return values.map((value) => ({ ...value, glob: value.glob?.replace(/\*.*/s, '*') }));
    return typedGlob ? values.flatMap((value) => this.matches(value)) : values;
  }

  /** A word as one value, as in an assignment. */
  single(word: Word): Value {
    return this.nested(() => this.joined(this.pieces(word, false)));
  }

  /** The inside of double quotes, or of a here-document. */
  quoted(parts: readonly WordPart[]): Value {
    return this.joined(parts.flatMap((part) => this.part(part, true, false)));
  }

  /** Follows the substitutions inside a node whose own value does not matter. */
  scan(node: SyntaxNode): void {
    if (node.type === 'Script') this.subshell(node, false);
    else if (node.type === 'Word') this.single(node);
    else if (node.type === 'ArithmeticWord' && node.parts) this.quoted(node.parts);
    else this.nested(() => forEachChild(node, (child) => this.scan(child)));
    // A bare name is a variable here, and an error message shows its value.
    if (node.type === 'ArithmeticWord' && /^[A-Za-z_]\w*$/.test(node.value)) variableValues(node.value, this);
    // Arithmetic can assign.
    const assigned =
      node.type === 'ArithmeticBinary' && /^([-+*/%&|^]|<<|>>)?=$/.test(node.operator) ? node.left : undefined;
    const target = node.type === 'ArithmeticUnary' && /\+\+|--/.test(node.operator) ? node.operand : assigned;
    if (target?.type === 'ArithmeticWord') this.shell.variables.set(target.value, [someName(target.value)]);
  }

  private isOpenRange(braces: string): boolean {
    const { flavour = nativeFlavour() } = this.collector.world;
    return isOpenRange(braces, this.shell.dialect, flavour === 'BSD');
  }

  private nested<T>(work: () => T): T {
    if (++this.depth > DEEPEST_NESTING) throw new LimitReached('nesting');
    const result = work();
    this.depth--;
    return result;
  }

  private joined(pieces: Value[]): Value {
    const value = concat(pieces);
    this.collector.spend(value.text.length / 200);
    return value.text.length > LONGEST_COMMAND ? unknown('a very long text', value) : value;
  }

  private pieces(word: Word, splits: boolean): Value[] {
    const parts = word.parts ?? [
      { type: 'Literal' as const, text: word.text, value: word.value, pos: word.pos, end: word.end },
    ];
    const pieces = parts.flatMap((part) => this.part(part, false, splits));
    const [first] = parts;
    if (hasOwnExpansion(word, this.shell.dialect)) {
      this.collector.unknown({ kind: 'unfollowed-syntax', subject: word.text });
      return [{ ...unknown(word.text, taintOf(pieces)), splits }];
    }
    // `=name` is the path of that program.
    if (this.shell.dialect === 'zsh' && /^=[\w$'"]/.test(word.text) && pieces[0])
      return [unknown('='), literal('/'), after(pieces[0], 1), ...pieces.slice(1)];
    if (this.shell.dialect === 'zsh' && /^(\S*\/)?\^|^\*\S*~/.test(word.text) && !/['"]/.test(word.text)) {
      this.collector.unknown({ kind: 'unknown-matches', subject: word.text });
    }
    // Also after `of=` and its like.
    const tilde = first?.type === 'Literal' ? /^(\w+=)?~([\w.+-]*)(?=\/|$)/.exec(first.text) : null;
    if (tilde && pieces[0])
      pieces.splice(
        0,
        1,
        literal(tilde[1] ?? ''),
        this.homeOf(tilde[2] ?? ''),
        literal(pieces[0].text.slice(tilde[0].length)),
      );
    return pieces;
  }

  private homeOf(user: string): Value {
    const { home, env } = this.collector.world;
    if (user === '' || user === '+') return concat(variable(user ? 'PWD' : 'HOME', '~', this));
    const { dialect, previous, variables } = this.shell;
    if (user === '-' && previous) return literal(previous);
    const [named] = variables.get(`~${user}`) ?? [];
    if (named) return named;
    if (user === env.USER) return literal(home);
    // Most likely, but only the user database knows.
    const likely = user === 'root' ? '/root' : `${dirname(home)}/${user}`;
    // A number is a place in the stack of folders, and zsh lets any folder have a name.
    const isNoUser = /^[+-]?\d*$/.test(user) || (dialect === 'zsh' && user !== 'root' && !isDirectory(likely));
    return isNoUser ? unknown(`~${user}`) : { ...literal(likely), open: true };
  }

  private part(part: WordPart, quoted: boolean, splits: boolean): Value[] {
    const spread = (values: Value[]): Value[] => {
      if (!splits) return [joinValues(values, ' ')];
      return values.flatMap((value, index) => [
        ...(index > 0 ? [BREAK] : []),
        ...(quoted ? [value] : this.split(value, part)),
      ]);
    };
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted': {
        const raw = part.type === 'AnsiCQuoted' && withBytes(part.text);
        if (raw) return [raw];
        // Quotes in code that was put together at run time do not make its unknown parts known.
        return part.value
          .split(UNKNOWN_IN_CODE)
          .flatMap((text, index) => [...(index > 0 ? [unknown('…')] : []), literal(text)]);
      }
      case 'DoubleQuoted':
      case 'LocaleString':
        return part.parts.length === 0 ? [literal('')] : part.parts.flatMap((child) => this.part(child, true, splits));
      case 'Glob':
        if (part.parts) this.quoted(part.parts);
        // Shells differ on quotes, braces and collating symbols in a bracket, so it stands for any text.
        if (/^\[.*([\\'"$`{]|\[[=.])/s.test(part.text)) return [{ ...literal(part.text), glob: '*', partial: true }];
        return [{ ...literal(part.text), glob: part.text }];
      case 'SimpleExpansion':
        return spread(variable(part.text.slice(1), part.text, this));
      case 'ParameterExpansion':
        return spread(parameter(part, this));
      case 'CommandExpansion':
        return spread(this.printed(this.subshell(part.script, false), part.text, quoted || !splits));
      case 'ProcessSubstitution':
        return [
          { ...unknown(part.text, this.subshell(part.script, part.operator === '>')), text: '/dev/fd/63', open: false },
        ];
      case 'ArithmeticExpansion':
        this.scan(part);
        return [someName(part.text)];
      case 'BraceExpansion':
        // Such a range is some names, and that is all that matters about it.
        if (splits && this.isOpenRange(part.text)) return [{ ...someName(part.text), single: false }];
        return [part.parts ? unknown(part.text, this.quoted(part.parts)) : literal(part.text)];
      case 'ExtendedGlob':
        if (part.parts) this.quoted(part.parts);
        // In zsh these brackets are a qualifier, which can run code.
        this.collector.unknown({ kind: 'unknown-matches', subject: part.text });
        return [{ ...literal(part.text), glob: '*', partial: true }];
    }
  }

  private printed(output: Stream, shown: string, whole: boolean): Value[] {
    const text = streamText(output, this.collector);
    if (text) return [isExact(text) ? { ...text, ...literal(text.text.replace(/\n+$/, '')) } : text];
    return output.paths && !whole ? [...output.paths] : [unknown(shown, output)];
  }

  /** Unquoted, a value is cut at blanks and its wildcards come alive. zsh and fish do that for no variable. */
  private split(value: Value, part: WordPart): Value[] {
    if (!isKnown(value)) return [value.glob === undefined ? { ...value, splits: true } : value];
    if (value.glob !== undefined || (this.shell.dialect !== 'bash' && part.type !== 'CommandExpansion')) return [value];
    const open = value.open || this.shell.unusualExpansion;
    return value.text.split(/[ \t\n]+/).flatMap((text, index) => {
      const piece = { ...value, ...literal(text), open, glob: hasWildcard(text) ? text : undefined };
      return [...(index > 0 ? [BREAK] : []), ...(text ? [piece] : [])];
    });
  }

  /** What a glob stands for: for the preview the real names, and otherwise itself. */
  private matches(value: Value): Value[] {
    const { glob } = value;
    const { cwd, elsewhere, dialect, unusualExpansion } = this.shell;
    if (glob === undefined || !isKnown(value) || value.open || cwd === undefined || elsewhere) return [value];
    const recursive = glob.includes('**') && (dialect !== 'bash' || this.collector.world.shellOptions !== undefined);
    if (recursive || unusualExpansion || value.partial)
      return [{ ...value, deep: recursive && /\*\*(\/\*)?$/.test(glob) }];
    const real =
      this.collector.world.replay && !this.isUnsettled(glob) ? expandGlob(glob, cwd, MOST_MATCHES) : undefined;
    // Where shells or locales would disagree, the pattern stays as it is, and stands for all that it may match.
    const isAgreed =
      real && (!/[?[]|[^\0-\x7f]/.test(glob) || possibleMatches(glob, cwd, false).length === real.length);
    if (isAgreed && this.collector.canAfford(real.length * 8) && !this.collector.mayHaveTaken(real, this.shell)) {
      return real.length > 0 ? real.map(literal) : [literal(value.text)];
    }
    const asFlags = /^[*?[]/.test(glob) ? this.collector.namesLikeFlags(cwd) : [];
    return [...asFlags.filter((name) => mayMatch(glob)(name)).map(literal), value];
  }

  /** Whether an earlier part of the command may have made new matches. */
  private isUnsettled(glob: string): boolean {
    const { base, rest } = splitGlob(glob);
    const folder = this.collector.pathOf(literal(base), this.shell);
    if (folder === undefined || !this.collector.effects.complete) return true;
    const firstLevel = mayMatch(`${escapeGlob(folder === '/' ? '' : folder)}/${rest.split('/', 1)}`);
    const depth = folder === '/' ? 2 : folder.split('/').length + 1;
    return this.collector.effects.files.some(({ action, path, glob: pattern, tree }) => {
      if (path === undefined || (action !== 'create' && action !== 'write' && action !== 'edit')) return false;
      return isWithin(folder, path) ? tree || pattern !== undefined : firstLevel(path.split('/', depth).join('/'));
    });
  }
}
