import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { editedJson, saveJson } from '../../src/config/edit.ts';
import { scratchHome } from '../support/fixtures.ts';

test.each([
  ['{"tools": {"shell": "ask",},}', ['tools', 'shell'], undefined, '{"tools": {},}'],
  [
    '{\n  "a": 1, // one\n  // two\n  "b": 2,\n  // three\n  "c": 3\n}',
    ['b'],
    undefined,
    '{\n  "a": 1, // one\n  // two\n  // three\n  "c": 3\n}',
  ],
  ['{\r\n\t"a": 1 // one\r\n}\r\n', ['b'], [2], '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n'],
  ['{\n  "a": 1,\n}', ['b'], 2, '{\n  "a": 1,\n  "b": 2,\n}'],
  ['{"a": 1, "b": 2, "a": 3}', ['a'], undefined, '{"b": 2}'],
  ['{"a": 1, "a": 3}', ['a'], 4, '{"a": 1, "a": 4}'],
  ['{"a": {"b": 1 /* why */, "c": 2}}', ['a'], { b: 1, c: 3 }, '{"a": {"b": 1 /* why */, "c": 3}}'],
  ['{"a": null}', ['a', -1], 1, '{"a": [\n  1\n]}'],
  ['// nothing yet', ['a'], 1, '// nothing yet\n{\n  "a": 1\n}\n'],
])('%j with %j set to %j', (text, place, value, expected) => {
  expect(editedJson(text, place, value)).toBe(expected);
});

test('any edit of any layout gives what was meant, keeps each comment, and a new key can be taken out again', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\n  ', ' /*#,*/', ' //#"}\n', '\n//#\n\n');
  const key = fc.constantFrom('a', 'b', 'c');
  const padded = (inner) => fc.tuple(gap, inner, gap).map((parts) => parts.join(''));
  const container = (open, member, close) =>
    fc
      .tuple(fc.array(member, { maxLength: 3 }), fc.boolean(), gap)
      .map(([members, comma, end]) => open + members.join(',') + (comma && members.length ? ',' : '') + end + close);
  const { object } = fc.letrec((tie) => ({
    value: padded(fc.oneof({ maxDepth: 2 }, fc.constantFrom('1', '"//,"', 'null'), tie('object'), tie('list'))),
    list: container('[', tie('value'), ']'),
    object: container(
      '{',
      fc.tuple(padded(key.map(JSON.stringify)), tie('value')).map((pair) => pair.join(':')),
      '}',
    ),
  }));
  const place = fc.tuple(key, fc.array(fc.oneof(key, fc.constantFrom(-1, 0, 1)), { maxLength: 2 }));
  const value = fc.constantFrom(undefined, undefined, 2, { a: [1], d: {} }, []);
  fc.assert(
    fc.property(object, place, value, fc.constantFrom('\n', '\r\n'), (layout, path, next, newline) => {
      const text = `${layout}\n`.replaceAll('\n', newline);
      // It throws unless the result parses to the data that was meant.
      const edited = editedJson(text, path.flat(), next);
      expect(edited.split('#').length).toBe(text.split('#').length);
      expect(edited.replaceAll(newline, '')).not.toMatch(/[\r\n]/);
      const back = editedJson(editedJson(text, ['new'], { a: 1 }), ['new'], undefined);
      expect(back.replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a save keeps links, the mode and the byte-order mark, and refuses what it would damage', () => {
  const home = scratchHome();
  const at = (name) => `${home.work}/${name}`;
  home.sh(String.raw`printf '\357\273\277{}' > real; chmod 666 real; ln -s real link; ln -s new dangling
    echo '{}' > one; ln one two; printf '{} // caf\351' > latin`);
  for (const name of ['link', 'dangling', 'one']) saveJson(at(name), '{"a": 1}');
  expect(() => saveJson(at('link'), '{,}')).toThrow('not valid JSON');
  expect(() => saveJson(at('latin'), '{}')).toThrow('not in UTF-8');
  expect(['real', 'new', 'two'].map((name) => readFileSync(at(name), 'utf8'))).toEqual([
    '\ufeff{"a": 1}',
    '{"a": 1}',
    '{"a": 1}',
  ]);
  expect(home.sh('ls -l dangling link real | cut -c1-10')).toMatch(/^l.*\nl.*\n-rw-rw-rw-/);
});
