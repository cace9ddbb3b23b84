// Holds the layers of docs/architecture.md. Biome finds cycles, because the parser here cannot tell an import of types from others.

/** From the top down. A folder may import only from those after it. */
const LAYERS = [
  ['main.ts', 'launcher.ts'],
  ['fronts/cli'],
  ['fronts/chat'],
  ['fronts/web'],
  ['fronts/mcp'],
  ['fronts/widget', 'fronts/hooks'],
  ['fronts/gap-notices.ts'],
  ['fronts/terminal'],
  ['fronts/wording'],
  ['setup'],
  ['coding-agents'],
  ['agent'],
  ['workflow'],
  ['planner'],
  ['context'],
  ['model'],
  ['preview'],
  ['sandbox'],
  ['store'],
  ['safety'],
  ['effects'],
  ['secrets'],
  ['programs'],
  ['manual'],
  ['runner'],
  ['config'],
  ['core'],
];

const within = (layers) => `^src/(${layers.flat().join('|')})(/|$)`;

export default {
  forbidden: [
    ...LAYERS.slice(1).map((layer, index) => ({
      name: 'imports-point-down',
      severity: 'error',
      from: { path: within([layer]) },
      to: { path: within(LAYERS.slice(0, index + 1)) },
    })),
    { name: 'folder-has-a-layer', severity: 'error', from: {}, to: { path: '^src/', pathNot: within(LAYERS) } },
  ],
  // TypeScript 7 has no parser that other programs can load.
  options: { parser: 'swc', includeOnly: '^src/' },
};
