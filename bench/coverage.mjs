// Branch coverage of the folders that can lose a file or run something unasked. Most tests start the built Drift, which
// jest cannot see into, so this counts in an instrumented copy of the checkout.
// Usage: node bench/coverage.mjs [JEST ARGUMENTS]   The branches that no test took are listed in .cache/uncovered.txt.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { createInstrumenter } from 'istanbul-lib-instrument';
import { ROOT } from './load.mjs';

const FOLDERS = ['store', 'safety', 'effects', 'workflow'];
const copy = mkdtempSync(`${tmpdir()}/drift-coverage-`);
execFileSync('sh', ['-c', 'git ls-files -z | tar -c --null -T - | tar -xC "$1"', 'sh', copy], { cwd: ROOT });
// The tests of old stores build earlier releases from git.
for (const name of ['node_modules', '.git']) symlinkSync(ROOT + name, `${copy}/${name}`);

const instrumenter = createInstrumenter({ esModules: true, parserPlugins: ['typescript'], compact: false });
const files = new Map();
for (const folder of FOLDERS)
  for (const name of readdirSync(`${copy}/src/${folder}`, { recursive: true }).filter((file) => file.endsWith('.ts'))) {
    const path = `${copy}/src/${folder}/${name}`;
    const source = readFileSync(path, 'utf8');
    const code = instrumenter.instrumentSync(source, `${folder}/${name}`);
    files.set(`${folder}/${name}`, { ...instrumenter.lastFileCoverage(), lines: source.split('\n') });
    writeFileSync(path, code);
  }

const save = `() => { try {
  const counts = Object.values(globalThis.__coverage__ ?? {}).map(({ path, b }) => [path, b]);
  saveCounts('${copy}/counts/' + Math.random(), JSON.stringify(counts));
} catch {} }`;
const saving = (call) => `import { writeFileSync as saveCounts } from 'node:fs';\n${call}\n`;
appendFileSync(`${copy}/src/core/errors.ts`, saving(`if (!globalThis.expect) process.on('exit', ${save});`));
writeFileSync(`${copy}/tests/counts.ts`, saving(`afterAll(${save});`));
const inCopy = { cwd: copy, stdio: 'inherit' };
execFileSync(process.execPath, ['scripts/build.mjs'], inCopy);
// Some tests run Drift as another user.
chmodSync(copy, 0o755);
mkdirSync(`${copy}/counts`);
chmodSync(`${copy}/counts`, 0o777);
const jest = ['--experimental-vm-modules', 'node_modules/jest/bin/jest.js', '--setupFilesAfterEnv=./tests/counts.ts'];
spawnSync(
  process.execPath,
  [...jest, '--testMatch=**/*.{test,slow}.ts', '--runInBand', ...process.argv.slice(2)],
  inCopy,
);

const taken = new Set();
for (const name of readdirSync(`${copy}/counts`))
  for (const [path, branches] of JSON.parse(readFileSync(`${copy}/counts/${name}`, 'utf8') || '[]'))
    for (const [id, counts] of Object.entries(branches))
      for (const [arm, count] of counts.entries()) if (count > 0) taken.add(`${path} ${id} ${arm}`);
const arms = [...files].flatMap(([path, { branchMap, lines }]) =>
  Object.entries(branchMap).flatMap(([id, { loc, locations }]) =>
    locations.map(({ start }, arm) => {
      const { line, column } = start.line ? start : loc.start;
      const text = `${path}:${line} ${start.line ? '' : 'not '}${lines[line - 1].slice(column)}`;
      return { path, text, isTaken: taken.has(`${path} ${id} ${arm}`) };
    }),
  ),
);
for (const folder of FOLDERS) {
  const own = arms.filter(({ path }) => path.startsWith(`${folder}/`));
  const count = own.filter(({ isTaken }) => isTaken).length;
  console.log(`${folder.padEnd(10)}${count} of ${own.length} branches, ${((100 * count) / own.length).toFixed(1)}%`);
}
mkdirSync(`${ROOT}.cache`, { recursive: true });
writeFileSync(
  `${ROOT}.cache/uncovered.txt`,
  arms.flatMap(({ text, isTaken }) => (isTaken ? [] : `${text}\n`)).join(''),
);
rmSync(copy, { recursive: true });
