import { rmSync, writeFileSync } from 'node:fs';
import { afterThisTest, scratchHome } from '../support/fixtures.ts';
import { treeState } from '../support/home.ts';

const TREE =
  'mkdir -p src/lib; echo one > a.txt; echo two > b.txt; echo main > src/main.js; echo util > src/lib/util.js; find . -exec touch -t 202001020304 {} +';
export const REPO = 'git init -q; git add -A; git commit -qm first';
export const plainHome = (setup = '') => scratchHome(`${TREE}\n${setup}`, { DRIFT_REHEARSE: '0' });
export const undo = (home, ...flags) => home.drift(['undo', '--yes', ...flags]);

/** Returns whether the command changed anything. */
export async function expectRoundTrip(home, command, options = {}) {
  const before = treeState(home.path);
  await home.run(command, options);
  const after = treeState(home.path);
  if (JSON.stringify(after) === JSON.stringify(before)) return false;
  for (const [verb, state] of [
    ['undo', before],
    ['redo', after],
    ['undo', before],
  ] as const) {
    const { code, stderr } = await home.drift([verb, '--yes'], options);
    expect({ command, verb, failure: code === 0 ? '' : stderr, tree: treeState(home.path) }).toEqual({
      command,
      verb,
      failure: '',
      tree: state,
    });
  }
  return true;
}

/** All that a call printed, without the breaks that fit it to a screen. */
export const said = ({ stdout, stderr }) => `${stderr} ${stdout}`.replace(/\s+/g, ' ');

/** The environment for a Drift whose clock is this many days off. */
export function clockOffBy(home, days) {
  const code = `const Real = Date, now = () => Real.now() + ${days} * 86400000;
    globalThis.Date = class extends Real { constructor(...a) { super(...(a.length ? a : [now()])); } static now = now; };`;
  writeFileSync(`${home.path}.clock.cjs`, code);
  afterThisTest(() => rmSync(`${home.path}.clock.cjs`, { force: true }));
  return { NODE_OPTIONS: `--require ${home.path}.clock.cjs` };
}
