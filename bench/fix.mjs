// Thirty everyday failures, corrected by `drift fix` without a model and by thefuck, which must be installed.
// Usage: node bench/fix.mjs   Each command is run once, as an ordinary user in a sandbox, for its real error.
import { spawnSync } from 'node:child_process';
import { load, percentile } from './load.mjs';

const { sandboxFor, Home, quote } = await load('../tests/support/home', 'effects/shell/quote');
const CASES = `gti status => git status
sl -l => ls -l
grpe -r TODO src => grep -r TODO src
mkdri out => mkdir out
pyhton3 app.py => python3 app.py
ehco hello => echo hello
cd.. => cd ..
ls-la => ls -la
cat notes.txt | haed -n 1 => cat notes.txt | head -n 1
git comit -m wip => git commit -m wip
git stauts => git status
git brnach => git branch
git chekcout dev => git checkout dev
git push => git push --set-upstream origin main
git add ntoes.txt => git add notes.txt
git log --onelin => git log --oneline
npm tset => npm test
npm run biuld => npm run build
apt-get instal jq => apt-get install jq
cat ntoes.txt => cat notes.txt
cd scr => cd src
cat src/mian.js => cat src/main.js
cat my file.txt => cat 'my file.txt'
python3 ap.py => python3 app.py
build.sh => ./build.sh
./deploy.sh => chmod +x deploy.sh && ./deploy.sh
cat /etc/shadow => sudo cat /etc/shadow
mkdir a/b/c => mkdir -p a/b/c
cp src backup => cp -r src backup
grep TODO src => grep -r TODO src`
  .split('\n')
  .map((line) => line.split(' => '));

const home = new Home().asOrdinaryUser();
home.sh(`mkdir src; touch notes.txt 'my file.txt' app.py src/main.js deploy.sh build.sh; chmod +x build.sh
  echo '{"scripts": {"build": "true"}}' > package.json; git init -q -b main; git add -A; git commit -qm x; git branch dev; git remote add origin ../none`);
function sandboxed(line, input = '') {
  const started = performance.now();
  const [sandbox, ...argv] = [...sandboxFor(home), '--unshare-all', 'bash', '-c', line];
  const { stdout } = spawnSync(sandbox, argv, {
    cwd: home.work,
    env: { ...home.env, SHELL: '/bin/bash' },
    input,
    encoding: 'utf8',
    ...home.user,
  });
  return { text: stdout.replaceAll('\u200b', '').trim(), ms: performance.now() - started };
}
const normal = (command) =>
  command
    .replace(/\+x \.\//, '+x ')
    .replace('cp -a', 'cp -r')
    .replace(/^cd "?\S*\/work\/(\w+)"?$/, 'cd $1')
    .replaceAll('"', "'");

const results = { drift: [], thefuck: [] };
for (const [failed, right] of CASES) {
  const error = sandboxed(`{ ${failed}; } 2>&1`).text;
  const answers = {
    drift: sandboxed(`node ${home.entry} fix --print -- ${quote(failed)}`, error),
    thefuck: sandboxed(`TF_HISTORY=${quote(failed)} thefuck --yes`),
  };
  for (const [tool, { text, ms }] of Object.entries(answers)) {
    results[tool].push({ ms, right: normal(text) === right });
    if (normal(text) !== right) console.log(`${tool}: ${failed} => ${text || '(nothing)'}`);
  }
}
for (const [tool, rows] of Object.entries(results))
  console.log(
    `${tool}: ${rows.filter(({ right }) => right).length} of ${rows.length} right, median ${percentile(
      rows.map(({ ms }) => ms),
      0.5,
    ).toFixed(0)} ms`,
  );
home.remove();
