import { appendFileSync, writeFileSync } from 'node:fs';
import { scratchHome } from '../support/fixtures.ts';

const pythonRow = (query) =>
  JSON.stringify({
    timestamp: '2025-01-02T03:04:05.678901',
    query,
    executed: true,
    exit_code: 0,
    snapshot_id: null,
    plan: {
      summary: '',
      risk: 'low',
      explanation: '',
      affected_files: null,
      clarification_needed: null,
      commands: [{ command: `echo ${query}`, description: '', dry_run: null }],
    },
  });

test('several Drifts at once, after a torn line, each leave a whole row', async () => {
  const home = scratchHome('mkdir ~/.drift');
  writeFileSync(`${home.store}/history.jsonl`, `\ufeff${pythonRow('old')}\r\n\r\n{"timestamp": "torn`);
  await Promise.all(Array.from({ length: 8 }, (_, index) => home.run(`echo ${index} ${'x'.repeat(20_000)}`)));
  expect((await home.drift(['history'])).stderr).toContain('skipped 1 line');
  const rows = await home.history();
  expect(rows.map(({ query }) => query.slice(0, 6)).sort()).toEqual([
    ...Array.from({ length: 8 }, (_, index) => `echo ${index}`),
    'old',
  ]);
});

test('rows are read from the tail, across chunks, and can be searched', async () => {
  const home = scratchHome('mkdir ~/.drift');
  appendFileSync(
    `${home.store}/history.jsonl`,
    Array.from({ length: 3000 }, (_, index) => `${pythonRow(`é"${index}`)}\n`).join(''),
  );
  const queries = async (...flags) =>
    JSON.parse((await home.drift(['history', '--json', ...flags])).stdout).map(({ query }) => query);
  expect(await queries('--limit', '2')).toEqual(['é"2999', 'é"2998']);
  expect(await queries('--limit', '9999')).toHaveLength(3000);
  expect(await queries('--search', 'É"0')).toEqual(['é"0']);
  expect((await home.drift(['history', '--limit', '1'])).stdout).toMatch(/COMMAND\n.*days ago +0 +echo é"2999/);
});

test('again checks and confirms anew', async () => {
  const home = scratchHome();
  await home.run('echo x >> log');
  expect((await home.drift(['again'])).code).toBe(3);
  expect((await home.drift(['again', '--yes'])).code).toBe(0);
  home.configure({ rules: { raise: ['echo'] } });
  expect((await home.drift(['again', '--yes'])).code).toBe(3);
  expect(home.read('log')).toBe('x\nx\n');
});

test('--since reads no further back than it has to', async () => {
  const home = scratchHome('mkdir ~/.drift');
  const old = Array.from({ length: 9000 }, (_, index) => `${pythonRow(String(index))}\n`);
  appendFileSync(`${home.store}/history.jsonl`, `a damaged line, which would get a notice\n${old.join('')}`);
  await home.run('true');
  const { stdout, stderr } = await home.drift(['history', '--since', '1h', '--json']);
  expect([JSON.parse(stdout).length, stderr]).toEqual([1, '']);
});
