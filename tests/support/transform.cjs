const { transformSync } = require('esbuild');

exports.process = (source, sourcefile) =>
  sourcefile.endsWith('.txt')
    ? { code: `module.exports = ${JSON.stringify(source)};` }
    : transformSync(source, { loader: 'ts', format: 'esm', target: 'node20', sourcemap: 'inline', sourcefile });
