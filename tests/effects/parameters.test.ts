import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { analyse } from '../../src/effects/analyse.ts';
import { isExact } from '../../src/effects/shell/value.ts';
import { seeded } from '../support/chance.ts';
import { WORLD } from '../support/fixtures.ts';

// A rename loop's targets come from these, and a wrong one would be left out of the snapshot.
test('where the analysis knows what ${name…} gives, it is what bash gives', () => {
  const text = (...pieces) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((all) => all.join(''));
  const pattern = text('a', 'b', '.', '*', '?', '[ab]', '[!a]');
  const operation = fc.oneof(
    fc.tuple(fc.constantFrom('#', '##', '%', '%%'), pattern),
    fc.tuple(fc.constantFrom('/', '//', '/#', '/%'), pattern, fc.constantFrom('', '/', '/x')),
    fc.tuple(fc.constantFrom(':-x', '-x', ':+x', ':=x', ':1', ':1:2')),
  );
  const lines = fc
    .sample(fc.tuple(text('a', 'b', 'A', '.', '/', ' ', ''), operation), seeded(1500))
    .map(([value, parts]) => `f='${value}'; printf '%s\\n' "\${f${parts.join('')}}"`);
  const real = execFileSync('bash', ['--norc'], { input: lines.join('\n'), encoding: 'utf8' }).split('\n');
  const known = lines
    .map((line, index) => ({ line, real: real[index], word: analyse([line], WORLD).programs[0].words[1] }))
    .filter(({ word }) => isExact(word));
  expect(known.filter(({ word, real: given }) => word.text !== given).map(({ line }) => line)).toEqual([]);
  expect(known.length).toBeGreaterThan(800);
});
