// Runs each recipe that a sandbox can run, on files made up from its own names, and holds the others against this
// machine's manuals. It lists those that a program rejects for its usage, and flags that a manual lacks.
// Usage: node bench/recipes.mjs
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load, ROOT } from './load.mjs';

const drift = await load(
  '../tests/support/home',
  'planner/recipes',
  'planner/doubts',
  'planner/particulars',
  'safety/check',
  'manual/arguments',
  'runner/probe',
  'effects/rules',
  'effects/effects',
);
const USAGE =
  /(invalid|unknown|unrecognized|illegal) (option|argument|predicate|command|switch)|syntax error|compile error|^usage:|unterminated|missing (argument|operand)|must precede|bad substitution|Try '.* --help/im;
const CONTENT = { csv: 'a,b,c,d\n1,quokka,3,4\n', json: '[{"colour": "quokka", "weight": 1}]\n' };
const SETUP =
  'git init -q -b main; echo a > a; git add a; git commit -qm one; echo b > a; git commit -qam two; git branch spike; git tag v3.0';

const home = new drift.Home();
home.sh(`${SETUP}; cp -a ~/work ~/pristine`);
const world = { cwd: home.work, home: home.path, driftHome: home.store, env: home.env, shell: 'bash' };

function furnish(recipe) {
  home.sh('cd; chmod -R u+rwx work; rm -rf work; cp -a pristine work');
  for (const { kind, value } of drift.particularsOf(drift.readRecipe(recipe))) {
    const name = { file: value, type: `one.${value}`, glob: value.replaceAll('*', '1'), folder: `${value}/inner.txt` }[
      kind
    ];
    if (!name || /^[/~.]\W|^\//.test(name)) continue;
    const path = join(home.work, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, CONTENT[name.split('.').at(-1)] ?? 'quokka 1 2\nother 3 4\n');
  }
}

const tally = {
  ran: 0,
  'ran, and failed on the made-up files': 0,
  'checked against manuals': 0,
  'has a program that is not installed': 0,
  faulty: 0,
};
for (const [recipe] of drift.recipesIn(`${ROOT}recipes`, 'GNU')) {
  const { verdict, effects } = drift.check([recipe.command], world);
  const programs = effects.programs.filter(({ program }) => /^[\w.-]+$/.test(program) && !drift.isBuiltin(program));
  const isContained =
    verdict.risk !== 'blocked' &&
    !effects.network &&
    effects.consequences.every(({ realm }) => realm === 'files') &&
    effects.files.every((file) => file.path?.startsWith(home.path) || (!drift.isChange(file) && !file.tree)) &&
    !programs.some(({ program }) => /^(npm|npx|python3|cargo|go|less|docker|kubectl|sleep)$/.test(program));
  let [outcome, fault] = ['has a program that is not installed', ''];
  if (programs.every(({ program }) => drift.findProgram(program))) {
    if (isContained) {
      furnish(recipe);
      const [sandbox, ...args] = drift.sandboxFor(home);
      const { status, stderr } = spawnSync(sandbox, [...args, '--unshare-net', 'bash', '-c', recipe.command], {
        cwd: home.work,
        env: home.env,
        encoding: 'utf8',
        timeout: 2000,
        killSignal: 'SIGKILL',
      });
      [outcome, fault] = [
        status === 0 ? 'ran' : 'ran, and failed on the made-up files',
        USAGE.test(stderr) ? stderr.split('\n')[0] : '',
      ];
    } else {
      const unlisted = programs
        .filter(({ program }) => !drift.PASSES_FLAGS_ON.test(program))
        .flatMap(({ program, args }) => drift.dissect(program, args).pieces.filter((piece) => piece.unlisted));
      [outcome, fault] = ['checked against manuals', unlisted.map(({ text }) => text).join(' ')];
    }
  }
  tally[fault ? 'faulty' : outcome]++;
  if (fault) console.log(`${recipe.command}\n    ${fault}`);
}
console.log(tally);
home.remove();
