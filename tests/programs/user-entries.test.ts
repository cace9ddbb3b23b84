import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { scratchHome } from '../support/fixtures.ts';
import { ROOT } from '../support/home.ts';

const [, DOCUMENTED] = /```\n(program .*?)```/s.exec(readFileSync(`${ROOT}/docs/programs.md`, 'utf8'));

function homeWith(text) {
  const home = scratchHome();
  mkdirSync(`${home.store}/programs`, { recursive: true });
  writeFileSync(`${home.store}/programs/mine.txt`, text);
  const verdict = async (command) => {
    const { risk, readOnly, reasons } = JSON.parse((await home.drift(['check', '--json', '--', command])).stdout);
    return `${readOnly ? 'read-only' : risk}: ${reasons.map(({ message }) => message).join(' ')}`;
  };
  return { home, verdict };
}

test("the manual's entry does what the manual says", async () => {
  const { verdict } = homeWith(DOCUMENTED);
  expect(await verdict('tidycsv -d ";" a.csv')).toMatch(/^read-only/);
  expect(await verdict('tidycsv -qo b.csv a.csv')).toBe('medium: tidycsv writes b.csv.');
  expect(await verdict('tidycsv --in-place a.csv')).toBe('medium: tidycsv changes a.csv.');
  expect(await verdict('tidycsv --upload a.csv')).toMatch(/^medium: .*--upload, an option that Drift does not know/);
});

test.each([
  ['a BOM, CRLF and blank lines', `\ufeff\r\n${DOCUMENTED.replaceAll('\n', '\r\n\r\n')}`],
  ['tabs and no last newline', DOCUMENTED.replaceAll('  ', '\t').trim()],
])('an entry saved with %s works', async (_, text) => {
  expect(await homeWith(text).verdict('tidycsv a.csv')).toMatch(/^read-only/);
});

test.each([
  ['program tool\n  usage FILE\n  does: raeds FILE', /line 3: "raeds" is not an action. Write "reads"/],
  ['program tool\n  usage FILE', /line 1: .* does not say what it does/],
  ['program tool\n  usage FILE\n  does: writes OUTPUT', /uses "OUTPUT", which none of its/],
  ['usage FILE', /line 1: An entry starts with/],
  ['program tool\n  like tool', /in a circle/],
])('a faulty entry proves nothing, and the fault is named: %j', async (text, fault) => {
  const { home, verdict } = homeWith(text);
  expect(await verdict('tool a')).toMatch(new RegExp(`^medium: .*${fault.source}`));
  expect(await verdict('ls')).toMatch(/^read-only/);
  expect((await home.drift(['doctor'])).stdout.replace(/\s+/g, ' ')).toMatch(fault);
});

test("an entry adds to Drift's own, and cannot take a danger out of it", async () => {
  const { verdict } = homeWith(
    'program ls\n  --frobnicate\nprogram sort\n  -o=NAME\nprogram rm\n  does: instead nothing',
  );
  expect(await verdict('ls --frobnicate')).toMatch(/^read-only/);
  expect(await verdict('sort -o a b')).toBe('medium: sort writes a.');
  expect(await verdict('rm -rf /')).toMatch(/^blocked/);
});

test('writing an entry is high risk, because it changes what Drift believes', async () => {
  expect(await homeWith('').verdict('echo "program x" > ~/.drift/programs/x')).toMatch(/^high/);
});
