// The value of $NAME and ${NAME…}.
import type { ParameterExpansionPart, ParameterOperation, Word } from 'unbash';
import type { EffectCollector } from '../collector.ts';
import { isSecretVariable } from '../files/secrets.ts';
import { escapeGlob, globSource } from './glob.ts';
import type { ShellState } from './state.ts';
import { isExact, isKnown, literal, someName, unknown, type Value } from './value.ts';

export interface ParameterScope {
  collector: EffectCollector;
  shell: ShellState;
  /** Expands a word inside the braces, without splitting it or matching files. */
  single(word: Word): Value;
}

const LONGEST_EDITED_VALUE = 1024;

/** The values of a variable, or undefined if the command cannot know them. */
export function variableValues(
  name: string,
  { collector, shell }: Omit<ParameterScope, 'single'>,
): Value[] | undefined {
  const positional = shell.variables.get('@');
  if (name === '*') return positional;
  if (/^[1-9]\d*$/.test(name)) {
    // One glob among the parameters may be any number of them.
    const spread = positional?.slice(0, Number(name)).find((value) => value.glob !== undefined || value.open);
    return positional && [positional[Number(name) - 1] ?? spread ?? literal('')];
  }
  const assigned = shell.variables.get(name);
  if (assigned) return assigned;
  if (name === 'HOME') return [literal(collector.world.home)];
  if (name === 'PWD')
    return shell.cwd === undefined ? undefined : [{ ...literal(shell.logical ?? shell.cwd), open: shell.cwdUncertain }];
  if (/^([$?#!]|RANDOM|E?UID|PPID|SECONDS|LINENO)$/.test(name)) return [someName(`$${name}`)];
  collector.expose({ kind: 'environment', variable: name });
  // Only paths and user names are taken from the environment: other values could be secrets, and end up in a message.
  const inherited = shell.elsewhere ? undefined : collector.world.env[name];
  const usable = inherited && (/^(USER|LOGNAME)$/.test(name) || (inherited.startsWith('/') && !isSecretVariable(name)));
  return usable ? [literal(inherited)] : undefined;
}

export function variable(name: string, shown: string, scope: ParameterScope): Value[] {
  return variableValues(name, scope) ?? [{ ...unknown(shown, { secret: isSecretVariable(name) }), ifEmpty: '' }];
}

function edited(text: string, operation: ParameterOperation, scope: ParameterScope): string | undefined {
  const patternOf = (word: Word): string | undefined => {
    const pattern = scope.single(word);
    return isKnown(pattern) && !pattern.open ? globSource(pattern.glob ?? escapeGlob(pattern.text), '[^]') : undefined;
  };
  if (operation.type === 'Remove') {
    const source = patternOf(operation.operand);
    if (source === undefined) return undefined;
    const whole = new RegExp(`^${source}$`, 'u');
    const lengths = Array.from({ length: text.length + 1 }, (_, length) => length);
    const fromStart = operation.operator.startsWith('#');
    const cut = (operation.operator.length === 2 ? lengths.reverse() : lengths).find((length) =>
      whole.test(fromStart ? text.slice(0, length) : text.slice(text.length - length)),
    );
    return fromStart ? text.slice(cut ?? 0) : text.slice(0, text.length - (cut ?? 0));
  }
  if (operation.type === 'Replace') {
    const source = patternOf(operation.pattern);
    const replacement = scope.single(operation.replacement);
    // In bash 5.2 an ampersand stands for the match, and before that for itself.
    if (source === undefined || !isExact(replacement) || replacement.text.includes('&')) return undefined;
    const anchored = { '/#': `^${source}`, '/%': `${source}$`, '/': source, '//': source }[operation.operator];
    // After a star has taken all, a regular expression would match once more, at the end.
    const repeats = operation.operator === '//' && !new RegExp(`^${source}$`, 'u').test('');
    return text.replace(new RegExp(anchored, repeats ? 'gu' : 'u'), () => replacement.text);
  }
  if (operation.type === 'CaseModification' && operation.operator.length === 2 && !operation.operand?.text) {
    return operation.operator === '^^' ? text.toUpperCase() : text.toLowerCase();
  }
  return undefined;
}

export function parameter(part: ParameterExpansionPart, scope: ParameterScope): Value[] {
  const { operation, index, prefix } = part;
  if (operation?.type === 'Unknown' || operation?.type === 'Transform' || !/^(\w+|[@*#?$!-])$/.test(part.parameter)) {
    scope.collector.unknown({ kind: 'unfollowed-syntax', subject: part.text });
  }
  // Every word inside is expanded once, for the commands that it may hide.
  const inner = [index, ...Object.values(operation ?? {})].filter((item): item is Word => item?.type === 'Word');
  const expanded = new Map(inner.map((word) => [word, scope.single(word)]));
  const within = { ...scope, single: (word: Word): Value => expanded.get(word) as Value };

  if (prefix === '#') return [someName(part.text)];
  if (prefix || (index && !/^[@*]$/.test(index.text))) {
    scope.collector.expose({ kind: 'environment', variable: prefix ? undefined : part.parameter });
    return [unknown(part.text)];
  }
  const known = variableValues(part.parameter, scope);
  const values = variable(part.parameter, part.text, scope);
  if (!operation) return values;
  if (operation.type === 'Default') {
    const fallback = within.single(operation.operand);
    if (operation.operator.endsWith('?')) return values.map((value) => ({ ...value, ifEmpty: undefined }));
    if (operation.operator.endsWith('+')) return [{ ...fallback, open: true }];
    if (operation.operator.endsWith('=') && !known)
      scope.shell.variables.set(part.parameter, [{ ...fallback, open: true }]);
    return known?.[0]?.text ? known : [{ ...fallback, open: true }];
  }
  return values.map((value) => {
    const text =
      isExact(value) && value.text.length < LONGEST_EDITED_VALUE ? edited(value.text, operation, within) : undefined;
    if (text !== undefined) return literal(text);
    // A file name that is cut or rewritten is some other name, but no flag.
    return { ...unknown(part.text, value), open: value.glob === undefined || operation.type !== 'Remove' };
  });
}
