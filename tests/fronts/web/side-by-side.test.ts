import { fileChange } from '../../../src/fronts/web/side-by-side.ts';
import { chance } from '../../support/chance.ts';
import { WORLD } from '../../support/fixtures.ts';

test('each side of a diff holds its own lines, in order and under their numbers, and all that differ', () => {
  const { below, pick } = chance(7);
  for (let round = 0; round < 300; round++) {
    const texts = [0, 1].map(() => Array.from({ length: below(25) }, () => pick(['a', 'b', 'c', '-d', '+e', ''])));
    const rows = fileChange(
      { path: '/f', status: 'changed' },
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

test('counts go on past the rows that are shown, and a change of line ends is visible', () => {
  const change = (before, after) =>
    fileChange({ path: '/a', status: 'changed' }, [Buffer.from(before), Buffer.from(after)], WORLD);
  expect(change('', 'x\n'.repeat(3500))).toMatchObject({ added: 3500, removed: 0 });
  expect(change('a\r\n', 'a\n')).toMatchObject({
    note: 'line ends change from CRLF to LF',
    hunks: [[{ left: [1, 'a (CRLF)'], right: [1, 'a'] }]],
  });
  for (const sides of [
    ['a\r\nb', 'a\r\nb\r\nc'],
    ['a\r\nb\r\n', 'a\r\nb'],
  ])
    expect(change(...sides).note).toBe('');
  expect(change('a\n', 'a').hunks[0][0].right).toEqual([1, 'a (no line end)']);
});
