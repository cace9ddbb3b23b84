import { inFormOf } from '../../src/agent/tools/line-ends.ts';
import { chance } from '../support/chance.ts';

test('a text that comes back from the browser unedited is the same bytes, whatever its line ends', () => {
  const { pick } = chance(22);
  for (let round = 0; round < 300; round++) {
    const text =
      pick(['', '\ufeff']) + Array.from({ length: 12 }, () => pick(['a', 'b ', '\n', '\r\n', '\r'])).join('');
    expect(inFormOf(text, text.replace('\ufeff', '').replace(/\r\n?/g, '\n'))).toBe(text);
  }
});

test('in a file with both kinds of line end, each line that stays keeps its own', () => {
  expect(inFormOf('a\r\nb\nc\r\nd\n', 'new\nb\nd\n')).toBe('new\r\nb\nd\n');
});
