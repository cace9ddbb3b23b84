import { Excerpt } from '../../src/core/excerpt.ts';
import { chance } from '../support/chance.ts';

test('an excerpt is the same however its text is cut into pieces, and whole where that fits', () => {
  const { below } = chance(3);
  for (let round = 0; round < 300; round++) {
    const pieces = Array.from({ length: below(8) }, () => String(below(1e9)).repeat(below(4)));
    const [whole, most] = [pieces.join(''), 2 + 2 * below(40)];
    const { text } = pieces.reduce((excerpt, piece) => excerpt.add(piece), new Excerpt(most));
    expect(text).toBe(new Excerpt(most).add(whole).text);
    expect(text.replace(/\n.*\n/, '')).toBe(
      whole.length <= most ? whole : whole.slice(0, most / 2) + whole.slice(-most / 2),
    );
  }
});
