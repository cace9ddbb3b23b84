import { pointsBack } from '../../src/context/back-references.ts';
import { Digest } from '../../src/context/digest.ts';
import { chance } from '../support/chance.ts';

const usual = (index) =>
  `2026-01-01T10:${index % 60} INFO GET /orders/${index * 7919} 200 in ${index % 90} ms id=${(index * 104729).toString(16)}`;

test.each(Array.from({ length: 20 }, (_, seed) => seed))(
  'log %i keeps its error and its rare line, in order and within the limit',
  (seed) => {
    const { below } = chance(seed);
    const lines = Array.from({ length: 200 + below(5000) }, (_, index) => usual(index));
    const needles = ['ERROR the disk is full é', 'the leader has changed'];
    for (const needle of needles) lines.splice(below(lines.length), 0, needle);
    const [text, digest] = [`${lines.join(seed % 2 ? '\r\n' : '\n')}\n`, new Digest(2000)];
    for (let at = 0, step = 0; at < text.length; at += step) {
      step = 1 + below(9000);
      digest.add(text.slice(at, at + step));
    }
    const kept = digest.finish();
    const places = kept
      .split('\n')
      .flatMap((line) => (line.startsWith('[…') ? [] : lines.indexOf(line.replace(/ {2}\[.*/, ''))));
    expect(places).toEqual(
      expect.arrayContaining([0, lines.length - 1, ...needles.map((needle) => lines.indexOf(needle))]),
    );
    expect([places, Buffer.byteLength(kept) <= 2000]).toEqual([places.toSorted((a, b) => a - b), true]);
  },
);

test('a short text stays whole, and no line of a private key is kept as rare', () => {
  expect(new Digest(100).add('a\n\na\n').finish()).toBe('a\n\na');
  const key = ['-----BEGIN RSA PRIVATE KEY-----', 'MIIEpAIBAAKCAQEAsesame', '-----END RSA PRIVATE KEY-----', 'after'];
  const kept = new Digest(1000)
    .add([...Array(500).fill('same'), ...key, ...Array(500).fill('same')].join('\n'))
    .finish();
  expect([kept.includes('sesame'), kept.includes('after')]).toEqual([false, true]);
});

test('one long line keeps its error', () => {
  expect(new Digest(1000).add(`${'x '.repeat(3000)}TypeError: no ${'y '.repeat(3000)}`).finish()).toContain(
    'TypeError: no',
  );
});

test('a request points at the terminal only with words that do', () => {
  const pointing = [
    'search the code for that id',
    'why did that fail',
    'the same for staging',
    'kill that process',
    'delete those',
    'open it',
    'explain the error',
    'what went wrong',
    'only the pdf files',
    'now sort by size',
    'also pdfs',
    'only keep the big ones',
  ];
  const plain = [
    'files that contain TODO',
    'find the file that defines main',
    'the size of this folder',
    'logs from last week',
    'only list pdf files',
    'now show the disk usage',
    'also find big videos',
    'find big files and delete them',
    'files with the same size',
    'count the errors in app.log',
  ];
  expect([pointing.filter((text) => !pointsBack(text)), plain.filter(pointsBack)]).toEqual([[], []]);
});

test('a line that is cut keeps no part of a secret', () => {
  expect(new Digest(500).add(`${'x '.repeat(2000)}DB_PASS=${'sesame'.repeat(50)}`).finish()).not.toContain('sesame');
});
