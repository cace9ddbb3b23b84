// Writes the files that list the providers, the coding agents and the programs' entries, so that adding one takes a single file.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';

/** Each `export const NAME: TYPE` in those folders, in their order, and then in that of the files' names. */
function recordsOf(type, ...folders) {
  return folders
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true })
        .sort()
        .map((name) => `${folder}/${name}`),
    )
    .filter((path) => path.endsWith('.ts'))
    .flatMap((path) => {
      const [, name] = new RegExp(`^export const (\\w+): ${type} =`, 'm').exec(readFileSync(path, 'utf8')) ?? [];
      return name ? [{ name, path }] : [];
    });
}

function write(path, lines) {
  const text = `// Written by scripts/indexes.mjs at each build.\n${lines.join('\n')}\n`;
  if (readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
}

function writeIndex(index, records) {
  const from = (path) => relative(dirname(index), path).replace(/^(?!\.)/, './');
  write(index, records.map(({ name, path }) => `export { ${name} } from '${from(path)}';`).sort());
}

// The embedded engine is always there, so it is looked for last.
const providers = recordsOf('Provider', 'src/model/providers', 'src/model/embedded');
writeIndex('src/model/providers/all.ts', providers);
write('src/config/provider-names.ts', [
  `export const PROVIDER_NAMES = [${providers.map(({ name }) => `'${name}'`).join(', ')}] as const;`,
]);
writeIndex('src/coding-agents/all.ts', recordsOf('CodingAgent', 'src/coding-agents'));

const entryFiles = readdirSync('src/programs/entries').filter((file) => file.endsWith('.txt'));
const exportName = (file) => file.slice(0, -'.txt'.length).replace(/\W|^(?=\d)/g, '_');
write(
  'src/programs/entries/all.ts',
  entryFiles.sort().map((file) => `export { default as ${exportName(file)} } from './${file}';`),
);
