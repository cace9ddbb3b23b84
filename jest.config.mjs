export default {
  roots: ['tests'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': './tests/support/transform.cjs', '\\.txt$': './tests/support/transform.cjs' },
  testTimeout: 120_000,
  maxWorkers: 2,
};
