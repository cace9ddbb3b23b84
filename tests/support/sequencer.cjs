// Starts the slowest files first, so that none is left to run alone at the end. Jest knows no times on a new machine.
const { default: Sequencer } = require('@jest/test-sequencer');

const SLOWEST = [
  'shell/guard.slow',
  'store/laws.slow',
  'programs/real.slow',
  'setup/install.slow',
  'fronts/web/page.test',
  'store/undo.test',
  'shell/bash.test',
  'shell/fish.test',
];

function rank({ path }) {
  const index = SLOWEST.findIndex((name) => path.endsWith(`/${name}.ts`));
  return index < 0 ? SLOWEST.length : index;
}

module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rank(a) - rank(b));
  }
};
