const { transformSync } = require('esbuild');

exports.process = (source, sourcefile) =>
  transformSync(source, { loader: 'ts', format: 'esm', target: 'node20', sourcemap: 'inline', sourcefile });
