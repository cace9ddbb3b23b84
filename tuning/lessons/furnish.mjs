// Puts a made-up folder on the disk.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DRIFT } from '../../bench/load.mjs';
import { isNear } from './folder.mjs';

const PACKERS = [
  [/\.(tar\.\w+|tgz|tar)$/, 'tar -caf "$f" -C ~/seed .'],
  [/\.(zip|jar)$/, '(cd ~/seed && zip -q - inner.txt) > "$f"'],
  [/\.gz$/, 'gzip -c ~/seed/inner.txt > "$f"'],
  [/\.xz$/, 'xz -c ~/seed/inner.txt > "$f"'],
  [/\.bz2$/, 'bzip2 -c ~/seed/inner.txt > "$f"'],
];

const quoted = (name) => `'${name.replaceAll("'", "'\\''")}'`;

/** Paths elsewhere are moved into the folder, so that their commands can run too. */
export const movedHere = (text) =>
  text.replace(
    /(?<=^|[\s('"])~?\/(?=(?:srv|opt|var|data|mnt|home|tmp|project|storage|usr\/local\/share)\b)/g,
    'elsewhere/',
  );

const gitSetup = ({ branch = 'main', branches, tags }) => [
  `git init -q --template= -b ${branch}; echo node_modules > .git/ignored; git -c core.excludesFile=.git/ignored add -A`,
  'for n in 1 2 3; do git commit -q --allow-empty -m $n; done',
  ...branches.map((name) => `git branch ${name} || true`),
  ...tags.map((name) => `git tag ${name}`),
];

export function furnish(home, { paths, contents, git }) {
  mkdirSync(`${home.path}/bin`);
  symlinkSync(DRIFT, `${home.path}/bin/drift`);
  home.env.PATH += `:${home.path}/bin`;
  // Debian gives fd another name.
  const steps = ['mkdir ~/seed; echo inner > ~/seed/inner.txt', 'ln -s "$(command -v fdfind || echo fd)" ~/bin/fd'];
  for (const named of paths) {
    const path = movedHere(named);
    if (!isNear(path) || path.startsWith('.git/')) continue;
    const place = join(home.work, path);
    mkdirSync(path.endsWith('/') ? place : dirname(place), { recursive: true });
    if (path.endsWith('/') || paths.has(`${named}/`)) continue;
    writeFileSync(place, contents.get(named) ?? (/\.jsonl?$/.test(path) ? '{}\n' : 'alpha 1 2\nbeta 3 4\n'), {
      mode: 0o755,
    });
    const [, pack] = PACKERS.find(([ending]) => ending.test(path)) ?? [];
    if (pack) steps.push(`f=./${quoted(path)}; ${pack}`);
  }
  home.sh([...steps, ...(git ? gitSetup(git) : []), 'cp -a ~/work ~/pristine'].join('\n'));
}
