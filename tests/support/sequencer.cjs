// Starts the slowest files first, so that none is left to run alone at the end. Jest knows no times on a new machine.
const { default: Sequencer } = require('@jest/test-sequencer');

const SLOWEST = [
  'store/laws',
  'shell/guard',
  'fronts/hooks/real-clients',
  'setup/install',
  'shell/companion',
  'shell/bash',
  'shell/fish',
  'programs/real',
  'store/undo',
  'store/faults',
  'model/program',
  'fronts/web/page',
  'shell/zsh',
];

function rank({ path }) {
  const index = SLOWEST.findIndex((name) => path.endsWith(`/${name}.test.ts`));
  return index < 0 ? SLOWEST.length : index;
}

module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rank(a) - rank(b));
  }
};
