// What a snapshot costs, beside a shadow git and a bare stat walk over the same tree.
// Usage: node bench/snapshot.mjs [SIZE...]   A size is a number of files, or 1gb.
import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { appendFileSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { load, percentile } from './load.mjs';

const drift = await load(
  ...[
    'store/snapshot/snapshot',
    'store/snapshot/save-methods',
    'store/snapshot/file-operations',
    'store/runs/record',
    'store/runs/time',
    'store/storage/objects',
    'config/settings',
    'core/files',
    'effects/world',
  ],
  '../tests/support/home',
);

async function ms(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

function walk(folder) {
  for (const name of readdirSync(folder)) if (lstatSync(`${folder}/${name}`).isDirectory()) walk(`${folder}/${name}`);
}

/** One snapshot of the working folder, in a process of its own, as a run of an unknown script takes it. */
async function snapshotOnce() {
  const settings = drift.loadSettings();
  const roots = [{ path: process.cwd(), reach: 'area', guessed: true }];
  const id = randomUUID();
  let baseline;
  const open = await ms(async () => {
    const operations = new drift.FileOperations({ complete: false, files: [], programs: [] });
    const scope = drift.surveyScope(roots, operations, { settings, world: drift.currentWorld() }, false);
    drift.nextSequence();
    baseline = await drift.usingStore(() => {
      drift.makePrivateFolder(drift.snapshotPath(id));
      return { ...drift.saveScope(id, scope.survey, () => {}), roots: scope.roots };
    });
  });
  const close = await ms(() => drift.usingStore(() => drift.compareScope(id, baseline, settings)));
  return { open, close, megabytes: process.resourceUsage().maxRSS / 1000 };
}

async function measure(size) {
  const home = new drift.Home();
  const count = size === '1gb' ? 0 : Number(size);
  const file = (index) => `${home.work}/${Math.floor(index / 2000)}/${Math.floor(index / 20)}/${index}.txt`;
  if (count === 0) home.sh('head -c 1000000000 /dev/urandom > big');
  for (let index = 0; index < count; index++) {
    if (index % 20 === 0) mkdirSync(file(index).replace(/[^/]*$/, ''), { recursive: true });
    writeFileSync(file(index), randomBytes(250 + ((index * 7) % 1750)).toString('hex'));
  }
  home.sh('sync');
  const child = (mode) =>
    JSON.parse(
      execFileSync(process.execPath, [fileURLToPath(import.meta.url), mode], { cwd: home.work, env: home.env }),
    );
  const cold = child('--snapshot');
  const [repeats, walks] = [[], []];
  for (let round = 0; round < 5; round++) {
    for (let edit = 0; edit < 10 && count > 0; edit++) appendFileSync(file(Math.floor((edit * count) / 10)), 'x');
    await sleep(50);
    repeats.push(child('--snapshot'));
    walks.push(child('--walk'));
  }
  const git = await ms(() =>
    home.sh('export GIT_DIR=~/shadow GIT_WORK_TREE=.; git init -q; git add -A; git write-tree'),
  );
  const [repeat, bare] = [
    percentile(
      repeats.map(({ open }) => open),
      0.5,
    ),
    percentile(walks, 0.5),
  ];
  const cells = [
    cold.open,
    git,
    repeat,
    bare,
    percentile(
      repeats.map(({ close }) => close),
      0.5,
    ),
  ].map((time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`);
  console.log(
    [
      size,
      ...cells,
      (repeat / bare).toFixed(1),
      `${Math.max(...[cold, ...repeats].map((run) => run.megabytes)).toFixed(0)} MB`,
    ].join(' | '),
  );
  home.remove();
}

const args = process.argv.slice(2);
if (args[0] === '--snapshot') console.log(JSON.stringify(await snapshotOnce()));
else if (args[0] === '--walk') console.log(await ms(() => walk(process.cwd())));
else {
  console.log('size | cold | shadow git, cold | repeat | stat walk | compare afterwards | repeat / walk | memory');
  for (const size of args.length > 0 ? args : ['1000', '10000', '100000', '1gb']) await measure(size);
}
