import type { UserRules } from '../config/schema.ts';
import { names } from '../core/words.ts';
import type { Invocation } from '../effects/effects.ts';
import { globMatcher } from '../effects/shell/glob.ts';
import type { Finding } from './finding.ts';

/** A rule is a program and words that its arguments must include, in any order. `*` is a wildcard. */
function applies(rule: string, { program, args }: Invocation): boolean {
  const [name, ...words] = names(rule).map((word) => globMatcher(word.replace(/\*+/g, '**')));
  return name?.test(program) === true && words.every((word) => args.some((arg) => word.test(arg)));
}

export function userFindings(programs: readonly Invocation[], { block = [], raise = [] }: UserRules): Finding[] {
  const matching = (rules: string[]): string[] =>
    rules.filter((rule) => programs.some((invocation) => applies(rule, invocation)));
  return [
    ...matching(block).map(
      (rule): Finding => ({ risk: 'blocked', rule: 'user-block', message: `Your config.json blocks "${rule}".` }),
    ),
    ...matching(raise).map(
      (rule): Finding => ({
        risk: 'high',
        rule: 'user-raise',
        message: `Your config.json marks "${rule}" as high risk.`,
      }),
    ),
  ];
}
