// Invents a home folder, a command to run in it, and what else happens before the undo.
import { chance } from '../../support/chance.ts';

export interface Case {
  seed: number;
  /** Shell lines that make the home, each run in ~/work. Any of them may be left out. */
  setup: string[];
  /** Each ends with the operator that joins it to the next. */
  steps: string[];
  /** The working folder as the shell knows it, below the home. */
  folder: string;
  /** Budgets of a few kilobytes, so that small files stand for huge ones. */
  isTight: boolean;
  /** What others do between the run and its undo. */
  meddling: string[];
  force: boolean;
}

const PLAIN = ['a.txt', 'a.txt', 'b.txt', "'c d.txt'", 'big'];
const ODD = ["$'caf\\xe9.txt'", "$'two\\nlines'", './-n', "'é*'", '.hidden', "'~'"];
const FRESH = ['new', 'new.txt', 'd/new', '../ext/new', "$'\\xffnew'"];
const FOLDERS = ['d', 'd', 'd/e', 'p', 'ro', '../ext', '../ext/d'];
const FOLDER_LINKS = ['in', 'out', 'd/up', 'in/', 'out/'];
const FILE_LINKS = ['near', 'far', 'nowhere'];
const GLOBS = ['*.txt', 'd/*', '*/a.txt', 'out/*.txt', '[ab]*', '{a,b}.txt'];

const fill = (folder: string): string[] =>
  ['a.txt', 'b.txt', "'c d.txt'"]
    .map((name) => `echo "word $((++n))" > ${folder}/${name}`)
    .concat(`printf '%6000s\\n' $((++n)) > ${folder}/big`);

const TREE = [
  'mkdir -p d/e p ro ../ext/d',
  ...['.', 'd', 'd/e', 'ro', '../ext', '../ext/d'].flatMap(fill),
  ...ODD.map((name) => `echo "word $((++n))" > ${name}`),
  `echo "word $((++n))" > d/${ODD[0]}`,
  'ln -s d in',
  'ln -s ../ext out',
  'ln -s ../../ext/d d/up',
  'ln -s a.txt near',
  'ln -s ../ext/a.txt far',
  'ln -s ../ext/missing nowhere',
  'ln -s work/d ../short',
];

const ODDITIES = [
  'ln a.txt twin',
  'ln big d/twin',
  'ln d/a.txt ../ext/twin',
  'mkfifo d/e/pipe',
  'mkdir -p p/d; echo "word $((++n))" > p/d/a.txt',
  'ln -s ../../ext/b.txt p/a.txt',
  'ln -s ../../ext p/d',
  'mkdir -p node_modules/m; echo "word $((++n))" > node_modules/m/a.txt',
  ': > b.txt',
  'chmod 444 b.txt',
  'chmod 755 a.txt',
  'chmod 000 d/b.txt',
];

const ARCHIVES = [
  'mkdir -p ~/s/d ~/s/out ~/s/z; for f in a.txt d/a.txt d/z out/a.txt z/z; do echo "word $((++n))" > ~/s/$f; done',
  'ln -s ../ext ~/s/p; tar cf ~/flat.tar -C ~/s a.txt d/a.txt out/a.txt z; tar czf ~/all.tgz -C ~/s .',
  '(cd ~/s; zip -qr ~/all.zip a.txt d out z); gzip -c ~/s/a.txt > z.gz; rm -r ~/s',
];

const REPOSITORY = [
  'git init -q -b main; git add -A; git commit -qm first',
  'git checkout -qb side; echo side > a.txt; git commit -qam side; git checkout -q main',
  'echo main > a.txt; echo more >> d/a.txt; git commit -qam second; git tag v1',
];

const STATES = [
  'echo "word $((++n))" >> d/a.txt',
  'echo "word $((++n))" > loose.txt; echo "word $((++n))" > p/loose.txt',
  'echo "word $((++n))" > b.txt; git add b.txt',
  'echo "word $((++n))" > big; git stash -q',
  'git pack-refs --all',
  'echo big > .gitignore; echo node_modules >> .gitignore',
];

/** Each shape, and the folder to work in. */
const SHAPES: [string, string][] = [
  ['', 'work'],
  ['', 'work'],
  ['', 'work/d'],
  ['git rebase side', 'work'],
  ['git merge side', 'work'],
  ['git worktree add -q -b linked ../linked; echo "word $((++n))" >> ../linked/b.txt', 'linked'],
  ['git clone -q --bare . ../bare.git', 'bare.git'],
  ['mv .git ../data; echo "gitdir: ../data" > .git', 'work'],
];

const GIT = [
  ...['add -A', 'add a.txt', 'commit -qam next', 'commit -q --amend -m again', 'rm -qrf d', 'mv b.txt moved.txt'],
  ...['reset -q --hard HEAD~1', 'reset -q --hard', 'reset -q HEAD~1', 'restore .', 'checkout -q -- d', 'clean -qfd'],
  ...['clean -qfdx', 'stash -q', 'stash -qu', 'stash pop -q', 'stash drop -q', 'stash clear', 'checkout -qf side'],
  ...['switch -qc topic', 'branch -D side', 'branch -f side HEAD', 'tag -d v1', 'tag v2', 'gc -q --prune=now'],
  ...['merge -q side', 'merge --abort', 'rebase -q side', 'rebase --abort', 'rebase --skip', 'cherry-pick side'],
  ...['revert --no-edit HEAD', 'reflog expire --expire=now --all', 'config core.abbrev 9', 'worktree add -q ../tree'],
  ...['worktree remove --force ../linked', '-C ../work reset -q --hard side', 'config --global core.abbrev 9'],
];

function commands({ pick, below }: ReturnType<typeof chance>) {
  const used: string[] = [];
  /** Often a name that an earlier step used, because steps that build on each other are the hard ones. */
  const among = (...kinds: (() => string)[]) => {
    const name = used.length > 0 && below(5) === 0 ? pick(used) : pick(kinds)();
    used.push(name);
    return name;
  };
  const from = (names: string[]) => () => pick(names);
  const [plain, odd, fresh, link, glob] = [PLAIN, ODD, FRESH, FILE_LINKS, GLOBS].map(from);
  const [realFolder, folderLink] = [FOLDERS, FOLDER_LINKS].map(from);
  const folder = () => among(realFolder, realFolder, folderLink);
  const inner = () => `${folder().replace(/\/$/, '')}/${plain()}`;
  const file = () => among(plain, plain, odd, link, inner, inner);
  const files = () => (below(3) === 0 ? glob() : file());
  const target = () => among(fresh, fresh, file);
  const anything = () => among(file, folder);
  const word = () => `text${below(1000)}`;
  const simple = [
    () => `rm ${pick(['', '-f '])}${files()}`,
    () => `rm -rf ${folder()}`,
    () => `rm -r ${anything()} ${anything()}`,
    () => `${pick(['rmdir', 'unlink'])} ${anything()}`,
    () => `mv ${file()} ${target()}`,
    () => `mv ${pick(['', '-n ', '-f ', '-b '])}${files()} ${folder()}`,
    () => `mv ${folder()} ${among(fresh, folder)}`,
    () => `cp ${pick(['', '-p ', '-f ', '-n '])}${file()} ${among(target, folder)}`,
    () => `cp ${pick(['-R', '-a', '-Rf'])} ${folder()} ${among(fresh, folder)}`,
    () => `cp -RL ${folder()} ~/copy`,
    () => `ln ${pick(['-s', '-sf', '-sfn', '-f'])} ${anything()} ${among(target, folderLink)}`,
    () => `mkdir ${pick(['', '-p '])}${among(fresh)}${pick(['', '/d'])}`,
    () => `echo ${word()} ${pick(['>', '>>'])} ${target()}`,
    () => `echo ${word()} | tee ${pick(['', '-a '])}${files()}`,
    () => `sort -r -o ${target()} ${file()}`,
    () => `sed ${pick(['-i', '-i.bak'])} s/word/${word()}/ ${files()}`,
    () => `touch ${pick(['', '-t 200101010000 '])}${among(target, folder)}`,
    () => `truncate -s ${below(9)} ${files()}`,
    () => `chmod ${pick(['600', '755', 'a-w', 'u+w', '-R u+w', '-R go-rx', '-R 600'])} ${anything()}`,
    () => `dd if=${file()} of=${target()}`,
    () => `install -m 700 ${file()} ${target()}`,
    () => `rsync -a ${pick(['', '--delete ', '--remove-source-files '])}${folder()}/ ${among(fresh, folder)}`,
  ];
  const archives = [
    () => `tar ${pick(['xf ~/flat.tar', 'xzf ~/all.tgz'])}${pick(['', ` -C ${folder()}`])}`,
    () => `unzip -qo ~/all.zip${pick(['', ` -d ${among(fresh, folder)}`])}`,
    () => `tar czf new.tgz ${folder()} && rm -rf ${used.at(-1)}`,
    () => `zip -q${pick(['r', 'rm'])} new.zip ${anything()}`,
    () => `gzip ${pick(['', '-f ', '-k '])}${files()}`,
    () => 'gunzip z.gz',
  ];
  const each = () => pick(['rm -f @', 'mv @ p', 'cp @ p', 'chmod 600 @', 'sed -i s/word/text/ @', 'gzip @']);
  const search = () =>
    `find ${pick(['.', '.', folder(), folder(), `-L ${folder()}`])} ${pick(["-name '*.txt'", '-type f', '-name big'])}`;
  const compound = [
    () => `${pick(['cd', 'pushd', 'cd -P'])} ${folder()}`,
    () => pick(['cd ..', 'cd ../work', 'cd ../short; cd ..', 'cd d; cd -', 'pushd out; popd']),
    () => `(cd ${folder()} && ${pick(simple)()})`,
    () => `for f in ${glob()}; do ${pick([each().replace('@', '"$f"'), 'mv "$f" "$f.old"', 'echo x >> "$f"'])}; done`,
    () => `${search()} ${pick(['-delete', `-exec ${each().replace('@', '{}')} \\;`, '-print0 | xargs -0 rm -f'])}`,
    () => `if [ -e ${anything()} ]; then ${pick(simple)()}; fi`,
  ];
  return { simple, archives, compound, file, folder, word };
}

export function caseFor(seed: number): Case {
  const dice = chance(seed);
  const { pick, below } = dice;
  const some = (lines: string[], oneIn: number) => lines.filter(() => below(oneIn) === 0);
  const { simple, archives, compound, file, folder, word } = commands(dice);
  const hasGit = below(4) === 0;
  const [shape, start] = hasGit ? pick(SHAPES) : ['', pick(['work', 'work', 'work', 'work', 'work', 'short'])];
  const git = [() => `git ${pick(GIT)}`];
  const kinds = hasGit ? [git, git, git, simple] : [simple, simple, simple, simple, compound, compound, archives];
  const step = () => pick(pick(kinds))();
  const steps = Array.from({ length: pick([1, 1, 2, 2, 3, 4]) }, step);
  const script = below(10) === 0 ? steps.splice(0, 2, pick(['bash ~/job.sh', '~/job.sh'])) : [];
  const meddle = [
    () => `echo ${word()} >> ${file()}`,
    () => `echo ${word()} > ${pick([...FRESH, 'new/a.txt'])}`,
    () => `rm -rf ${pick([file, folder])()}`,
    () => `mv ${pick([file, folder])()} elsewhere`,
    () => `mkdir -p ${file()} && echo ${word()} > "$_/own"`,
    ...(hasGit ? [() => `echo ${word()} > b.txt; git commit -qam later`] : []),
  ];
  return {
    seed,
    setup: [
      ...TREE,
      ...some(hasGit ? ODDITIES.slice(0, -1) : ODDITIES, 4),
      ...([...steps, ...script].some((line) => /~\/(flat|all)|z\.gz/.test(line)) ? ARCHIVES : []),
      ...(hasGit ? [...REPOSITORY, ...some(STATES, 2), shape] : []),
      ...(script.length > 0
        ? [`cat > ~/job.sh <<'END'\n#!/bin/bash\n${script.join('\n')}\nEND\nchmod +x ~/job.sh`]
        : []),
      ...some(['chmod 555 ro'], hasGit ? 4 : 1),
    ],
    steps: steps.map((line) => `${line}${pick([';', ';', ' &&'])}`),
    folder: start,
    isTight: below(8) === 0,
    meddling: below(4) === 0 ? Array.from({ length: 1 + below(2) }, () => pick(meddle)()) : [],
    force: below(2) === 0,
  };
}

export const commandOf = ({ steps }: Pick<Case, 'steps'>): string => steps.join(' ').replace(/(;| &&)$/, '');

const ATTRIBUTES = [
  'setfattr -n user.tag -v red a.txt d ../ext/a.txt',
  'setfacl -m u:1600:rw,g::- b.txt big d/a.txt',
  'setfacl -m u:1600:rx,d:u:1600:rwx d/e p',
  'truncate -s 200k d/big',
];
const GLOB_STEPS = [
  'rm -f [[:alpha:]]*.txt',
  'rm -f [!a-b]*.txt',
  'mv ?t?.txt p',
  'chmod 600 [[:lower:]]*',
  'rm -f d/[a-z]*',
];
const MORE_STEPS = [
  ...GLOB_STEPS,
  'find d -name b.txt -execdir cp b.txt ../a.txt \\;',
  'cd ../ext && for f in *.txt; do [[ $f =~ (x) ]]; mv "$f" "p${BASH_REMATCH[1]}.txt"; done',
];

/** Adds attributes, holes and harder globs. It has dice of its own, so that a seed's first case stays as it is. */
export function withMoreKinds(it: Case): Case {
  const { pick, below } = chance(it.seed + 1e9);
  const attributes = below(3) === 0 ? ATTRIBUTES.filter(() => below(2) === 0) : [];
  const steps =
    below(12) === 0 && it.folder === 'work' ? it.steps.with(below(it.steps.length), `${pick(MORE_STEPS)};`) : it.steps;
  return { ...it, steps, setup: it.setup.toSpliced(TREE.length, 0, 'echo "word $((++n))" > été.txt', ...attributes) };
}

/** Takes away all that the case can lose and still fail. */
export async function shrunk<T extends object>(failing: T, fails: (smaller: T) => Promise<boolean>): Promise<T> {
  let best = failing;
  const tries = async (smaller): Promise<boolean> => {
    const isBetter = (smaller.steps ?? smaller.calls).length > 0 && (await fails(smaller));
    if (isBetter) best = smaller;
    return isBetter;
  };
  for (const flag of ['isTight', 'force', 'openFile', 'laterClock', 'undoFault'])
    if (best[flag]) await tries({ ...best, [flag]: undefined });
  for (const part of ['meddling', 'steps', 'calls', 'setup'].filter((name) => name in best))
    for (let size = Math.ceil(best[part].length / 4); size > 0; size = size > 1 ? Math.ceil(size / 4) : 0)
      for (let at = 0; at < best[part].length; )
        if (!(await tries({ ...best, [part]: best[part].toSpliced(at, size) }))) at += size;
  return best;
}
