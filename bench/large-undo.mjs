// What it costs to move or delete a very large folder through `drift run`, and to undo that.
// Usage: node bench/large-undo.mjs [FILES]
import { statSync } from 'node:fs';
import { load } from './load.mjs';

const { Home } = await load('../tests/support/home');
const files = Number(process.argv[2] ?? 200_000);

async function timed(work) {
  const started = performance.now();
  const { code, stderr } = await work();
  if (code !== 0) throw new Error(stderr);
  return `${((performance.now() - started) / 1000).toFixed(2)} s`;
}

async function measure(what, setup, command) {
  const home = new Home();
  home.sh(`mkdir data; (cd data; ${setup}); sync`);
  const listing = () => home.sh('find data -type f -size +0 | wc -l; find data | wc -l');
  const before = listing();
  const run = await timed(() => home.run(command));
  const [{ id }] = await home.history();
  const { size } = statSync(`${home.store}/snapshots/${id}/metadata.json`);
  const undo = await timed(() => home.drift(['undo', '--yes']));
  if (listing() !== before) throw new Error(`${command} was not undone.`);
  console.log([what, command, run, undo, `${(size / 1000).toFixed(1)} kB`].join(' | '));
  home.remove();
}

console.log('folder | command | run | undo | record');
const many = `for d in $(seq ${files / 1000}); do mkdir $d; (cd $d; seq 1000 | xargs touch); done`;
await measure(`${files} files`, many, 'mv data other');
// Sparse files, which a copy would have to read in full.
await measure('50 GB in 1,000 files', 'seq 1000 | xargs truncate -s 50000000', 'rm -r data');
