import { fileChange } from '../../../src/fronts/web/side-by-side.ts';
import { chance } from '../../support/chance.ts';
import { WORLD } from '../../support/fixtures.ts';

test('each side of a diff holds its own lines, in order and under their numbers, and all that differ', () => {
  const { below, pick } = chance(7);
  for (let round = 0; round < 300; round++) {
    const texts = [0, 1].map(() => Array.from({ length: below(25) }, () => pick(['a', 'b', 'c', '-d', '+e', ''])));
    const rows = fileChange(
      { path: '/f', fate: 'changed' },
      texts.map((lines) => Buffer.from(lines.map((line) => `${line}\n`).join(''))),
      WORLD,
    ).hunks.flat();
    const untouched = ['left', 'right'].map((side, index) => {
      const cells = rows.flatMap((row) => (row[side] ? [row[side]] : []));
      expect(cells).toEqual(cells.map(([at]) => [at, texts[index][at - 1]]).sort(([a], [b]) => a - b));
      return texts[index].filter((_, at) => !rows.some((row) => !row.same && row[side]?.[0] === at + 1));
    });
    expect(untouched[0]).toEqual(untouched[1]);
  }
});
