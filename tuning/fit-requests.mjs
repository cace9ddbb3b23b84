// Fits the weights that tell a request to see something from one to change something, and says how well they do.
// The checker labels each lesson by its command. Usage: node tuning/fit-requests.mjs
import { readFileSync, writeFileSync } from 'node:fs';
import { load, ROOT } from '../bench/load.mjs';
import { chanceFrom } from './lessons/chance.mjs';
import { filesIn, lessonsFrom } from './lessons/select.mjs';

const [ROUNDS, RATE, DECAY, FOLDS] = [12, 0.5, 0.3, 5];
/** A rarer feature, or a smaller weight, is left out. */
const [LEAST_WORDS, LEAST_PAIRS, LEAST_WEIGHT] = [2, 3, 0.2];

const drift = await load('safety/check', 'planner/read-request', 'planner/request-score');
const world = { cwd: '/nowhere/work', home: '/nowhere', driftHome: '/nowhere/.drift', env: {}, shell: 'bash' };

function labelled(request, command) {
  const { verdict, effects } = drift.check([command], world);
  const isKnown = verdict.readOnly || drift.changesSomething(effects, request);
  return isKnown ? [{ request, features: drift.featuresOf(request), sees: Number(verdict.readOnly) }] : [];
}

/** One list for each folder. A revision, a fix and a request after an example do not stand alone. */
const examplesIn = (kind) =>
  lessonsFrom(filesIn(kind)).map(({ exchanges }) =>
    exchanges
      .map(([asked, ...rest]) => [asked.split('"""\n').at(-1).split('\n', 1)[0], ...rest])
      .filter(([request, reply, more]) => !more && !reply.startsWith('#') && !request.startsWith('This command failed'))
      .flatMap(([request, reply]) => labelled(request, reply)),
  );

/** By AdaGrad, with each weight drawn towards 0. */
function fit(examples) {
  const [counts, weights, squares] = [new Map(), new Map(), new Map()];
  for (const feature of examples.flatMap(({ features }) => features))
    counts.set(feature, (counts.get(feature) ?? 0) + 1);
  const isCommon = (feature) => counts.get(feature) >= (feature.includes(' ') ? LEAST_PAIRS : LEAST_WORDS);
  for (const { features, sees } of Array(ROUNDS).fill(chanceFrom(1).shuffled(examples)).flat()) {
    const known = features.filter(isCommon).map((feature) => [feature, weights.get(feature) ?? 0]);
    const error = 1 / (1 + Math.exp(-known.reduce((sum, [, weight]) => sum + weight, 0))) - sees;
    for (const [feature, weight] of known) {
      const slope = error + (DECAY * weight) / counts.get(feature);
      squares.set(feature, (squares.get(feature) ?? 1e-3) + slope ** 2);
      weights.set(feature, weight - (RATE * slope) / Math.sqrt(squares.get(feature)));
    }
  }
  const kept = [...weights].filter(([, weight]) => Math.abs(weight) >= LEAST_WEIGHT).sort();
  return new Map(kept.map(([feature, weight]) => [feature, Number(weight.toFixed(1))]));
}

const judged = (examples, weights) =>
  examples.map(({ request, sees }) => ({
    sees,
    grade: drift.asksToSee(request, drift.requestScore(request, weights)),
  }));

function report(name, results) {
  for (const sees of [1, 0]) {
    const grades = results.filter((result) => result.sees === sees).map(({ grade }) => grade);
    const share = (wanted) =>
      `${((100 * grades.filter((grade) => grade === wanted).length) / grades.length).toFixed(1)}% ${wanted}`;
    console.log(
      `${name}, ${grades.length} requests to ${sees ? 'see' : 'change'}: ${share('surely')}, ${share('likely')}`,
    );
  }
}

const [scenes, tasks] = [examplesIn('scenes'), examplesIn('tasks').flat()];
const heldOut = Array.from({ length: FOLDS }, (_, fold) => {
  const part = (isIn) => scenes.filter((_, index) => (index % FOLDS === fold) === isIn).flat();
  return judged(part(true), fit([...tasks, ...part(false)]));
});
report('Scenes, each left out of its own fit', heldOut.flat());

const weights = fit([...tasks, ...scenes.flat()]);
const development = ['fresh', 'everyday']
  .flatMap((name) => readFileSync(`${ROOT}exam/${name}.jsonl`, 'utf8').trim().split('\n'))
  .map((line) => JSON.parse(line))
  .flatMap(({ query, gold }) => labelled(query, gold));
report('Development tasks', judged(development, weights));
const having = (weight) => [...weights.keys()].filter((feature) => weights.get(feature) === weight);
const lines = [...new Set(weights.values())]
  .sort((a, b) => a - b)
  .map((weight) => [weight, ...having(weight)].join('\t'));
writeFileSync(`${ROOT}src/planner/request-weights.txt`, `${lines.join('\n')}\n`);
