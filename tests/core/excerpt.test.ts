import fc from 'fast-check';
import { Excerpt } from '../../src/core/excerpt.ts';
import { seeded } from '../support/chance.ts';

test('an excerpt is the same however its text is cut into pieces, and whole where that fits', () => {
  const property = fc.property(
    fc.array(fc.stringMatching(/^\d{0,30}$/)),
    fc.integer({ min: 1, max: 40 }),
    (pieces, half) => {
      const [whole, most] = [pieces.join(''), 2 * half];
      const { text } = pieces.reduce((excerpt, piece) => excerpt.add(piece), new Excerpt(most));
      expect(text).toBe(new Excerpt(most).add(whole).text);
      expect(text.replace(/\n.*\n/, '')).toBe(
        whole.length <= most ? whole : whole.slice(0, most / 2) + whole.slice(-most / 2),
      );
    },
  );
  fc.assert(property, seeded(300));
});
