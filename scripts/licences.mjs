// The licences of the bundled libraries, which ask to be passed on with each copy of their code.
import { readdirSync, readFileSync } from 'node:fs';

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
  return [`== ${name} ${version}${license ? ` (${license})` : ''} ==`, ...texts].join('\n\n');
}

/** Takes the paths of the bundles' source files. */
export function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  return `${[...new Set([...folders].map(notice))].sort().join('\n\n')}\n`;
}
