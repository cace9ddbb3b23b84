// Holds the entries against the real programs. The tests run a sample, and bench/programs.mjs runs everything.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { isWithin } from '../../src/core/paths.ts';
import { analyse } from '../../src/effects/analyse.ts';
import { isChange, isReadOnly } from '../../src/effects/effects.ts';
import { expandGlob } from '../../src/effects/shell/glob.ts';
import { quote } from '../../src/effects/shell/quote.ts';
import { readArguments } from '../../src/programs/arguments.ts';
import { entryFor, readingOf } from '../../src/programs/facts.ts';
import { builtInNames } from '../../src/programs/format/built-in.ts';
import { findProgram } from '../../src/runner/probe.ts';
import { Home, treeState } from '../support/home.ts';

const PATH = '/usr/bin:/bin:/usr/sbin:/sbin';
const FURNITURE = String.raw`
  mkdir docs empty ~/tmp
  printf 'a 1\nb 2\nc 3\n' > a.txt; printf '61 62\r\n' > b.txt; echo 'a c' > docs/c.txt; cp docs/c.txt docs/twin.txt
  printf 'name,n\nx,1\n' > data.csv; echo '{"name": "x"}' > data.json; echo '<a><b/></a>' > data.xml
  printf '#!/bin/sh\necho hello\n' > run.sh; chmod +x run.sh
  printf -- '--- a.txt\n+++ a.txt\n@@ -1,3 +1,3 @@\n a 1\n-b 2\n+b 9\n c 3\n' > fix.patch
  tar cf a.tar a.txt docs
  set +e
  zip -q a.zip a.txt; sqlite3 data.db 'create table t(x)'; pnmtojpeg <<< 'P1 1 1 0' > a.jpg
  for pair in gzip:gz bzip2:bz2 xz:xz lzma:lzma zstd:zst lz4:lz4 compress:Z; do
    IFS=: read -r program ending <<< "$pair"; seq 200 | "$program" -c > "p.txt.$ending"
  done
  git init -q -b main --template= && git config user.name test && git add -A && git commit -qm first
  find ~ -exec touch -d 2020-01-01 {} + && git update-index -q --refresh`;
const PDF = `%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>endobj
4 0 obj<</Length 35>>stream
BT /F 9 Tf 9 9 Td (Hello) Tj ET
endstream endobj
trailer<</Root 1 0 R/Size 5>>`;

/** A grey square, stored without compression so that an optimiser has work to do. */
function png() {
  const chunk = (text, data) => {
    const body = Buffer.concat([Buffer.from(text), data]);
    const whole = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
    whole.writeUInt32BE(data.length);
    whole.writeUInt32BE(crc32(body), whole.length - 4);
    return whole;
  };
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.from('00000010000000100800000000', 'hex')),
    chunk('IDAT', deflateSync(Buffer.alloc(17 * 16), { level: 0 })),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** Every entry's examples. `program` is unset where this machine lacks it. Debian calls `fd` `fdfind`. */
export function examples() {
  return builtInNames().flatMap((names) => {
    const entry = entryFor(names[0]);
    return entry.examples.map((example) => {
      const [first] = example.split(' ');
      const program = [first, ...names].find((name) => findProgram(name, PATH) || entry.traits.has('builtin'));
      return { program, entry, command: example.replace(first, program ?? first) };
    });
  });
}

/** The command with each option of its entry put before its first argument, in each spelling. */
function withEachOption({ entry, command }) {
  const [program, ...words] = command.split(' ');
  const { forms, subcommandAt } = readArguments(entry, words, 'GNU');
  const scope = forms[0].styles.has('own-options') ? forms.slice(-1) : forms;
  const place = (subcommandAt.at(-1) ?? -1) + 1;
  return scope
    .flatMap((form) => [...form.options])
    .filter(([, { flavour, pattern, takes }]) => flavour !== 'BSD' && !pattern && takes !== 'command')
    .map(([spelling, { takes, values }]) => {
      // As a number it suits most options, and if it is taken for a file's name, that file appears.
      const given = takes === 'next' || takes === 'list' ? values.map(() => '1') : [];
      const option = /^\w+$/.test(spelling) ? [[spelling, ...given].join('=')] : [quote(spelling), ...given];
      return [program, ...words.toSpliced(place, 0, ...option)].join(' ');
    });
}

/** A furnished home folder, in which commands run in a sandbox that has no network and can write nowhere else. */
export class Trials {
  home = new Home({ PATH });
  world = { cwd: this.home.work, home: this.home.path, driftHome: this.home.store, env: {}, shell: 'bash' as const };
  furnished;

  constructor() {
    writeFileSync(join(this.home.work, 'a.pdf'), PDF);
    writeFileSync(join(this.home.work, 'a.png'), png());
    this.home.sh(FURNITURE);
    // The first sandbox leaves its mount points behind.
    this.run([], 1);
    this.home.sh('cp -a ~ "$HOME.dist"');
    this.furnished = treeState(this.home.path);
  }

  /** The example with each option that leaves it read-only. There are none for an example that changes something. */
  harmlessVariants(example) {
    const readsOnly = (command) => isReadOnly(analyse([command], this.world));
    return readsOnly(example.command) ? [...new Set(withEachOption(example))].filter(readsOnly) : [];
  }

  private run(commands, seconds) {
    const { path, work, env } = this.home;
    const sandbox = `--ro-bind / / --dev /dev --proc /proc --tmpfs /run --bind ${path}/tmp /tmp --bind ${path} ${path} --chdir ${work} --unshare-all --cap-drop ALL --new-session --die-with-parent`;
    const loop = `for command; do timeout -s KILL ${seconds} bash -c "$command" <a.txt 2>&1 >/dev/null | head -c 2000; printf '\\1%s\\1' "$PIPESTATUS"; done`;
    const { stdout } = spawnSync('bwrap', [...sandbox.split(' '), 'bash', '-c', loop, 'bash', ...commands], {
      env,
      encoding: 'utf8',
    });
    const parts = stdout.split('\x01');
    return commands.map((command, at) => ({ command, stderr: parts[2 * at], status: Number(parts[2 * at + 1]) }));
  }

  /** The places that the effects name, with globs matched against the files as they are now. */
  private placesOf(effects) {
    const caches = effects.programs
      .flatMap((invocation) => readingOf(invocation)?.actions ?? [])
      .filter(({ verb }) => verb === 'caches')
      .map(({ words }) => ({ path: resolve(this.home.work, words[0].replace('~', this.home.path)) }));
    return [...effects.files.filter(isChange), ...caches].flatMap(({ path, glob, tree }) =>
      (glob === undefined ? [''] : expandGlob(glob, path, 1000)).map((name) => ({ path: join(path, name), tree })),
    );
  }

  /** Runs the commands in turn. `surprises` are the changes that their entries did not predict. */
  hold(commands, seconds = 30) {
    const effects = analyse([commands[0]], this.world);
    const places = this.placesOf(effects);
    const results = this.run(commands, seconds);
    places.push(...this.placesOf(effects));
    const [before, after] = [this.furnished, treeState(this.home.path)];
    const changed = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
    if (changed.length > 0) this.home.sh('cd /; chmod -R u+rwx ~; find ~ -mindepth 1 -delete; cp -a "$HOME.dist"/. ~');

    const isPredicted = (name) => {
      const path = this.home.path + name;
      const mode = after[name]?.split(' ')[0];
      // A folder's time changes with what is in it, and a missing one is made for what goes into it.
      const isAround = before[name]?.split(' ')[0] === mode || places.some((place) => isWithin(place.path, path));
      return (
        (mode?.startsWith('4') && isAround) ||
        places.some((place) => (place.tree ? isWithin(path, place.path) : place.path === path))
      );
    };
    const wroteOutside = results.some(({ stderr }) => /Read-only file system/.test(stderr));
    const surprises = [...changed.filter((name) => !isPredicted(name)), ...(wroteOutside ? ['the system'] : [])];
    return { results, changed, surprises, effects };
  }

  /** Read-only commands share one sandbox, and are tried in halves only to find the ones to blame. */
  holdReaders(commands) {
    const { results, surprises } = this.hold(commands, 1);
    if (surprises.length === 0) return { results, faults: [] };
    if (commands.length === 1) return { results, faults: [`${commands[0]} changed ${surprises.join(', ')}`] };
    const middle = commands.length >> 1;
    const halves = [commands.slice(0, middle), commands.slice(middle)];
    return { results, faults: halves.flatMap((half) => this.holdReaders(half).faults) };
  }
}
