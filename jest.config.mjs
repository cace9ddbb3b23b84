import { availableParallelism } from 'node:os';

export default {
  roots: ['tests'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': './tests/support/transform.cjs', '\\.txt$': './tests/support/transform.cjs' },
  testSequencer: './tests/support/sequencer.cjs',
  testTimeout: 300_000,
  // Most tests spend part of their time waiting for a shell, a server or the disk.
  maxWorkers: availableParallelism() + 2,
};
