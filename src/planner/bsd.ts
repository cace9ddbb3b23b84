// What runs on Linux, and fails or silently does something else with the tools of macOS.

import { parse } from 'unbash';
import { eachNode } from '../effects/shell/syntax.ts';
import { readArguments } from '../programs/arguments.ts';
import { entryFor, hasTrait } from '../programs/facts.ts';
import { findProgram } from '../runner/probe.ts';
import type { Doubt } from './doubt-kinds.ts';
import type { Examined } from './doubts.ts';

function misleadingForms({ effects }: Examined): Doubt[] {
  return effects.programs.flatMap(({ program, args, elsewhere }) => {
    const entry = elsewhere || hasTrait(program, 'gnu') ? undefined : entryFor(program);
    const actions = (entry && readArguments(entry, args, 'BSD').actions) ?? [];
    return actions
      .filter(({ verb }) => verb === 'misleads' || verb === 'fails')
      .map(({ words }): Doubt => ({ kind: 'misleading-form', program, does: words.join(' ') }));
  });
}

/** What bash 3.2 lacks. */
export function newerBashIn(command: string): string[] {
  const found = new Set<string>();
  eachNode(parse(command), (node) => {
    if (node.type === 'ParameterExpansion' && /Case|Transform/.test(node.operation?.type ?? '')) found.add(node.text);
    if (node.type === 'Word')
      for (const [padded] of node.text.matchAll(/^[^'"]*?\{0\d+\.\.\d+\}/g)) found.add(padded.replace(/.*\{/, '{'));
    if (node.type !== 'Command') return;
    const line = [node.name, ...node.args].map((word) => word?.text).join(' ');
    const [newer] = /^(mapfile|readarray|(declare|local) -A|shopt -s globstar)\b/.exec(line) ?? [];
    if (newer) found.add(newer);
  });
  return [...found];
}

export function bsdDoubts(examined: Examined): Doubt[] {
  if (examined.context.card.tools !== 'BSD') return [];
  const newer =
    findProgram('bash') === '/bin/bash' && examined.world.shell !== 'zsh' ? newerBashIn(examined.command) : [];
  return [...misleadingForms(examined), ...newer.map((name): Doubt => ({ kind: 'old-bash', name }))];
}
