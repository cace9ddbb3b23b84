// Makes the folder that a card describes, with made-up contents.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const NAME = /\+\d+ \*[^,}]*|((?:'[^']*'|"[^"]*"|[^\s,{}])+)|[{}]/g;
const PACKERS = [
  [/\.(tar\.\w+|tgz|tar)$/, 'tar -caf "$f" -C ~/seed .'],
  [/\.(zip|jar)$/, '(cd ~/seed && zip -q - inner.txt) > "$f"'],
  [/\.gz$/, 'gzip -c ~/seed/inner.txt > "$f"'],
  [/\.xz$/, 'xz -c ~/seed/inner.txt > "$f"'],
  [/\.bz2$/, 'bzip2 -c ~/seed/inner.txt > "$f"'],
];

const unquoted = (name) => name.replace(/'([^']*)'|"([^"]*)"/g, '$1$2');
const quoted = (name) => `'${name.replaceAll("'", "'\\''")}'`;

function pathsIn(listing) {
  const [paths, open] = [[], ['']];
  for (const [token, name] of listing.matchAll(NAME)) {
    if (token === '{') open.push(paths.at(-1));
    else if (token === '}') open.pop();
    else if (name) paths.push(open.at(-1) + unquoted(name));
  }
  return paths;
}

function contentOf(shape) {
  if (!shape.startsWith('columns'))
    return shape.replace(/([^\s,{}[\]][^,{}[\]]*)([{[]?)/g, (_, key, opens) => `"${key}":${opens || 1}`);
  const heads = shape
    .replace(/, parted by.*/, '')
    .split(/ \d+=/)
    .slice(1);
  const separator = shape.endsWith('tabs') ? '\t' : shape.endsWith(';') ? ';' : ',';
  return [heads, heads.map(() => 1), heads.map(() => 2)].map((row) => row.join(separator)).join('\n');
}

function gitSetup(line) {
  const listed = (label) => new RegExp(`${label}: ([^;]*)`).exec(line)?.[1].split(', ') ?? [];
  return [
    `git init -q --template= -b ${/on branch ([^\s,;]+)/.exec(line)?.[1] ?? 'main'}; git add -A`,
    'for n in 1 2 3; do git commit -q --allow-empty -m $n; done',
    ...listed('branches').map((name) => `git branch ${name} || true`),
    ...listed('tags').map((name) => `git tag ${name}`),
  ];
}

/** `told` is the card and the facts that come with its requests. */
export function furnish(home, told) {
  const listings = [...told.matchAll(/^Files: (.*)|^\(files: (.*)\)$/gm)].map(([, own, fact]) => own ?? fact);
  const shapes = new Map(
    [...told.matchAll(/^\(?('.*?'|\S+) has (columns .*?|[{[].*?)\)?$/gm)].map(([, path, shape]) => [
      unquoted(path),
      shape,
    ]),
  );
  const paths = [...listings.flatMap(pathsIn), ...shapes.keys()].filter((path) => !/^[/~]|^\.git\/|\.\.\//.test(path));
  const steps = ['mkdir -p ~/seed; echo inner > ~/seed/inner.txt'];
  for (const path of paths) {
    const place = join(home.work, path);
    mkdirSync(path.endsWith('/') ? place : dirname(place), { recursive: true });
    if (path.endsWith('/')) continue;
    const plain = /\.jsonl?$/.test(path) ? '{}' : 'alpha 1 2\nbeta 3 4';
    writeFileSync(place, `${shapes.has(path) ? contentOf(shapes.get(path)) : plain}\n`, { mode: 0o755 });
    const [, pack] = PACKERS.find(([ending]) => ending.test(path)) ?? [];
    if (pack) steps.push(`f=./${quoted(path)}; ${pack}`);
  }
  const [git] = /^Git: .*/m.exec(told) ?? [];
  home.sh([...steps, ...(git ? gitSetup(git) : []), 'cp -a ~/work ~/pristine'].join('\n'));
}
