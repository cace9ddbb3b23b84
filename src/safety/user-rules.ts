import type { UserRules } from '../config/schema.ts';
import type { Risk } from '../core/risk.ts';
import { names } from '../core/words.ts';
import type { Invocation } from '../effects/effects.ts';
import { globMatcher } from '../effects/shell/glob.ts';
import type { Finding } from './verdict.ts';

/** A rule is a program and words that its arguments must include, in any order. `*` is a wildcard. */
function applies(rule: string, { program, args }: Invocation): boolean {
  const [name, ...words] = names(rule).map((word) => globMatcher(word.replace(/\*+/g, '**')));
  return name?.test(program) === true && words.every((word) => args.some((arg) => word.test(arg)));
}

export function userFindings(programs: readonly Invocation[], { block = [], raise = [] }: UserRules): Finding[] {
  const matching = (rules: string[], kind: 'user-block' | 'user-raise', risk: Risk): Finding[] =>
    rules
      .filter((rule) => programs.some((invocation) => applies(rule, invocation)))
      .map((subject) => ({ risk, reason: { rule: kind, kind, subject } }));
  return [...matching(block, 'user-block', 'blocked'), ...matching(raise, 'user-raise', 'high')];
}
