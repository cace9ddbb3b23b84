// Ways in which a file was once lost, or came back as something else.
import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { Agent } from '../support/agent.ts';
import { afterThisTest, needs } from '../support/fixtures.ts';
import { ROOT, treeState, until } from '../support/home.ts';
import { clockOffBy, expectRoundTrip, plainHome, REPO, said, undo } from './support.ts';

const statOf = (home, name) => statSync(`${home.work}/${name}`);

/** A script whose text tells Drift nothing. */
function unseen(home, script) {
  writeFileSync(`${home.path}/tool`, `eval "$(echo ${Buffer.from(script).toString('base64')} | base64 -d)"\n`);
  return 'sh ~/tool';
}

describe('the scope', () => {
  test.each([
    ['an argument', 'TOOL ~/Videos', 'cd "$1"'],
    ["an option's value", 'TOOL --in=../Videos', 'cd "${1#*=}"'],
    ['a variable', 'IN=~/Videos TOOL', 'cd "$IN"'],
    ['a folder that the line enters', 'cd ~/Videos && TOOL', ':'],
  ])('what a script is given in %s is saved', async (_, line, enter) => {
    const home = plainHome('mkdir ~/Videos; echo 1 > ~/Videos/a; echo 2 > ~/Videos/b');
    const command = line.replace('TOOL', unseen(home, `${enter}; for f in *; do mv "$f" one; done`));
    const before = treeState(home.path);
    await new Agent(home).run(command);
    expect([(await undo(home)).code, treeState(home.path)]).toEqual([0, before]);
  });

  test.each([
    ["a script's own folder", `echo 'cd "$(dirname "$0")"; eval "r""m k"' > ../o/clean.sh`, 'sh ../o/clean.sh'],
    ['a folder that the project links to', 'ln -s ../o data', undefined],
    ['a path above the project in a recipe', "printf 'clean:\\n\\trm ../o/k\\n' > Makefile", 'make clean'],
  ])('%s is saved', async (_, setup, command) => {
    const home = plainHome(`mkdir ../o; echo kept > ../o/k; ${setup}`);
    await new Agent(home).run(command ?? unseen(home, ''), { really: 'rm ../o/k' });
    expect([(await undo(home)).code, home.read('../o/k')]).toEqual([0, 'kept\n']);
  });

  test('a class, -execdir and a loop in another folder lose nothing', async () => {
    const home = plainHome(
      'echo e > été.txt; echo c > src/lib/c; echo a > src/a; mkdir ~/in; touch ~/in/s1.jpg; echo 2 > ~/in/s2.jpg',
    );
    for (const command of [
      'rm [[:alpha:]]*.txt',
      'find src -name c -execdir cp c ../a \\;',
      'cd ~/in && for f in s*.jpg; do [[ $f =~ (x) ]]; mv "$f" "p${BASH_REMATCH[1]}.jpg"; done',
    ])
      expect(await expectRoundTrip(home, command)).toBe(true);
  });

  test('what is too large to copy is kept from a script by links, and a write into it is told', async () => {
    const home = plainHome(
      'mkdir data node_modules; head -c 2000000 /dev/urandom | tee data/big node_modules/big > log',
    );
    home.configure({ snapshot_max_mb: 1 });
    const [agent, before] = [new Agent(home), treeState(home.work)];
    await agent.run(unseen(home, 'rm -r data node_modules'));
    expect([(await undo(home)).code, treeState(home.work), statOf(home, 'log').nlink]).toEqual([0, before, 1]);
    const { end } = await agent.announce(unseen(home, ''));
    home.sh('echo gone > log');
    expect((await end()).systemMessage).toContain('Undo cannot bring back log');
  });

  test('no link is made where the command would notice it', async () => {
    const home = plainHome('head -c 2000000 /dev/urandom > big; echo "gzip big" > pack.sh');
    home.configure({ snapshot_max_mb: 1 });
    expect(await home.run('sh pack.sh')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('too large to save'),
    });
    await home.run('find . -name a.txt -links 1 -delete');
    expect(home.list()).toEqual(['b.txt', 'big.gz', 'pack.sh', 'src']);
  });

  needs('git')('a step after git is promised only if git has no link by a name on its way', async () => {
    const home = plainHome(
      `${REPO}; git checkout -qb side; rm -r src; ln -s .. src; git add -A; git commit -qm link; git checkout -q -`,
    );
    const promise = async (command) => said(await home.drift(['run', '--dry-run', '--', command]));
    expect(await promise('git checkout side && echo x > src/main.js')).toContain('may make this a link');
    expect(await promise('git checkout side && echo x > a.txt')).toContain('covers all of it');
    expect(await promise('git checkout . && echo x > src/main.js')).toContain('covers all of it');
  });

  test('the home folder is no project, and credentials are copied only if they are named', async () => {
    const home = plainHome(
      'mkdir -p ~/.ssh ~/.config/gh; echo sesame | tee ~/.ssh/key ~/.netrc ~/.config/gh/hosts; echo n > ~/note',
    );
    const tool = unseen(home, 'rm -f ~/note');
    const run = await home.run(`${tool} ~/.config`, { cwd: home.path });
    expect(said(run)).toMatch(/\.config\/gh \(credentials.*~ \(it is no project/);
    expect(home.sh('grep -rlE "sesame|util" ~/.drift || true')).toBe('');
    await undo(home);
    expect(home.read('../note')).toBe('n\n');
    for (const command of ['echo x > ~/.ssh/key', 'rm -r ~/.config'])
      expect(await expectRoundTrip(home, command)).toBe(true);
  });
});

describe('the work of others', () => {
  test('a call that waits for approval takes no change away from the run that made it', async () => {
    const home = plainHome();
    await new Agent(home).announce('echo agent > a.txt');
    home.sh('echo mine > a.txt');
    await home.run(unseen(home, 'rm a.txt b.txt'));
    expect(said(await undo(home))).toMatch(/a\.txt: the run \w+ may have changed it/);
    await undo(home, '--force');
    expect([home.read('a.txt'), home.read('b.txt')]).toEqual(['mine\n', 'two\n']);
  });

  test('undo says how old the copies of a call are, if it has waited', async () => {
    const home = plainHome();
    const agent = new Agent(home);
    for (const [duration_ms, hasWaited] of [
      [0, true],
      [60_000, false],
    ]) {
      const call = { tool_name: 'Bash', tool_use_id: `${duration_ms}`, tool_input: { command: 'rm a.txt' } };
      await agent.send('PreToolUse', call);
      const approved = performance.now() + (hasWaited ? 2000 : 0);
      await until(() => performance.now() > approved);
      home.sh('rm a.txt');
      await agent.send('PostToolUse', { ...call, duration_ms });
      expect(/made up to \d+ seconds before the command ran/.test(said(await undo(home)))).toBe(hasWaited);
    }
  });

  needs('/proc/self')('a file that a script moved in from an unsaved place is not removed', async () => {
    const home = plainHome('mkdir ~/Downloads; echo only > ~/Downloads/c.csv');
    await new Agent(home).run(unseen(home, 'mv ~/Downloads/c.csv .; touch made'));
    expect(said(await undo(home))).toContain('c.csv: the command moved it here');
    expect(home.list()).toEqual(['a.txt', 'b.txt', 'c.csv', 'src']);
  });
});

describe('files that are open', () => {
  test('a large file that is written to after its deletion comes back as it was', async () => {
    const home = plainHome('head -c 400000 /dev/urandom > big');
    const [before, file] = [readFileSync(`${home.work}/big`), openSync(`${home.work}/big`, 'r+')];
    await home.run('rm big');
    writeFileSync(file, 'late');
    closeSync(file);
    await undo(home);
    expect(readFileSync(`${home.work}/big`).equals(before)).toBe(true);
  });

  needs('sqlite3')('a table that is dropped through a write-ahead log comes back', async () => {
    const home = plainHome('sqlite3 a.db "pragma journal_mode=wal; create table t(x); insert into t values(1)"');
    const other = spawn('sqlite3', ['a.db'], { cwd: home.work });
    afterThisTest(() => other.kill());
    other.stdin.write('insert into t values(2); select 1;\n');
    await new Promise((answered) => other.stdout.once('data', answered));
    await home.run('sqlite3 a.db "drop table t"');
    expect(said(await undo(home, '--force'))).toContain('has it open for writing');
    other.stdin.end();
    await until(() => other.exitCode !== null);
    expect((await undo(home)).code).toBe(0);
    expect(home.sh('cp a.db* ~; sqlite3 ~/a.db "select sum(x) from t"')).toBe('3\n');
    await home.drift(['redo', '--yes']);
    expect(home.sh('sqlite3 a.db .tables')).toBe('');
  });

  test("a script's rewrite of a file that another process appends to is the script's", async () => {
    const home = plainHome();
    const file = openSync(`${home.work}/a.txt`, 'a');
    await new Agent(home).run(unseen(home, 'echo rewritten > a.txt'));
    expect((await undo(home)).code).toBe(1);
    closeSync(file);
    expect([(await undo(home)).code, home.read('a.txt')]).toEqual([0, 'one\n']);
  });

  needs('python3')('a write through a memory map is seen, though it sets no time', async () => {
    const home = plainHome('seq 300 | xargs touch');
    const code =
      'import mmap,sys\nf=open("a.txt","r+b");m=mmap.mmap(f.fileno(),0)\nfor l in sys.stdin: m[0:1]=l[0].encode();print(flush=True)';
    const writer = spawn('python3', ['-c', code], { cwd: home.work });
    afterThisTest(() => writer.kill());
    const write = (letter) =>
      new Promise((done) => writer.stdout.once('data', done) && writer.stdin.write(`${letter}\n`));
    const agent = new Agent(home);
    await write('x');
    const { end } = await agent.announce('./tool');
    await write('y');
    await end();
    writer.stdin.end();
    await until(() => writer.exitCode !== null);
    expect([(await undo(home)).code, home.read('a.txt')]).toEqual([0, 'xne\n']);
  });
});

describe('what comes back', () => {
  const MARKED = `truncate -s 9m image; echo end >> image; ln b.txt ~/twin
    setfattr -n user.tag -v red a.txt src; setfacl -m u:1600:rw,g::- a.txt src/lib; setfacl -m d:u:1601:rwx .`;
  const factsOf = (home) =>
    home.sh('getfattr -d -m- a.txt b.txt src src/lib src/main.js; stat -c "%n %A %h %b" a.txt b.txt image');

  for (const isKnown of [true, false])
    needs('setfacl', 'setfattr')(
      `after ${isKnown ? 'rm' : 'a script'}, it has its attributes, ACL, holes and links`,
      async () => {
        const home = plainHome(MARKED);
        const command = isKnown ? 'rm -r *' : unseen(home, 'rm -r *');
        home.asOrdinaryUser();
        const [before, { ino }] = [factsOf(home), statOf(home, 'a.txt')];
        await home.run(command);
        expect(Number.parseInt(home.sh('du -sk ~/.drift'), 10)).toBeLessThan(1000);
        expect([(await undo(home)).code, factsOf(home)]).toEqual([0, before]);
        if (isKnown) expect(statOf(home, 'a.txt').ino).toBe(ino);
      },
    );

  needs('setfacl')('a change of the ACL alone is undone', async () => {
    const home = plainHome();
    await new Agent(home).run(unseen(home, 'setfacl -m u:1600:r,m::r a.txt'));
    await undo(home);
    expect(home.sh('getfacl a.txt')).not.toContain('1600');
  });

  needs('git')('a later commit is seen though the clock was fast', async () => {
    const home = plainHome(`${REPO}; echo new > b`);
    await home.run('git add b', { env: clockOffBy(home, 0.01) });
    home.sh('git commit -qm later');
    expect((await undo(home)).code).toBe(1);
    home.sh('git fsck');
  });

  test.each(['kill', 'full disk'])(
    'a large file that an undo cut off at a %s is finished by the next',
    async (fault) => {
      const home = plainHome('head -c 5000000 /dev/urandom > big');
      const before = treeState(home.work);
      await home.run('echo x > big');
      const env = {
        NODE_OPTIONS: `--require ${ROOT}tests/support/faults.cjs`,
        FAULT: fault,
        FAULT_AT: '3',
        FAULT_BYTES: '1000000',
      };
      await home.drift(['undo', '--yes'], { env });
      expect(statOf(home, 'big').size).toBe(2 << 20);
      expect([(await undo(home)).code, treeState(home.work)]).toEqual([0, before]);
      await home.drift(['redo', '--yes']);
      expect(home.read('big')).toBe('x\n');
    },
  );

  test("Finder's file does not keep a folder that the run made, and a script's changes come with a caution", async () => {
    const home = plainHome();
    await new Agent(home).run(unseen(home, 'mkdir out; touch out/x'));
    home.sh('echo view > out/.DS_Store');
    expect(said(await undo(home))).toContain('cannot tell whether the command or you changed');
    expect(home.list()).not.toContain('out');
  });

  needs('git')('a path that came back is not said to be left out', async () => {
    const home = plainHome(`mkdir -p build/a; echo x > build/a/x; ${REPO}`);
    await home.run('git checkout -q . && rm -r build/a');
    expect(said(await undo(home))).not.toContain('Left out');
  });
});

describe('the store', () => {
  const random = (name, size) => `head -c ${size} /dev/urandom > ${name}`;

  test('no call of a turn evicts what an earlier one saved', async () => {
    const home = plainHome(random('big', 2_000_000));
    home.configure({ store_max_mb: 1 });
    const [agent, before] = [new Agent(home), treeState(home.work)];
    for (const command of ['rm big', random('new', 600_000)]) {
      const { end } = await agent.announce(command);
      home.sh(command);
      await end();
    }
    expect([(await undo(home)).code, treeState(home.work)]).toEqual([0, before]);
  });

  needs('git')(
    'builds and what git has go before the only copy of a deleted file, and builds go without a word',
    async () => {
      const home = plainHome(`${random('tracked', 900_000)}; ${REPO}; ${random('photo', 2_000_000)}`);
      const [agent, photo] = [new Agent(home), readFileSync(`${home.work}/photo`)];
      await agent.run('rm photo');
      const [{ id }] = await home.history();
      await home.run('rm tracked');
      home.configure({ store_max_mb: 3.5 });
      const build = unseen(home, random('app', 400_000));
      const notices = [];
      for (const turn of '12345') {
        const { end } = await Object.assign(agent, { turn }).announce(build);
        home.sh(build);
        notices.push((await end()).systemMessage ?? '');
      }
      expect(notices.join('')).toMatch(/^Drift: [^`]*`rm tracked` \(\w+\) can no longer be undone\.$/);
      expect((await home.history()).map((row) => row.undo)).toContain('expired');
      await undo(home, id);
      expect(readFileSync(`${home.work}/photo`).equals(photo)).toBe(true);
    },
  );

  needs('git')('work that a repeated command discards is no build output, and does not go in silence', async () => {
    const home = plainHome(`${REPO}; mkdir Pods; ${random('Pods/talk.wav', 700_000)}; ${random('filler', 1_900_000)}`);
    const agent = new Agent(home);
    for (const turn of '12') {
      home.sh(`${random('a.txt', 700_000)}; git add a.txt`);
      await Object.assign(agent, { turn }).run('git reset -q --hard');
    }
    await Object.assign(agent, { turn: '3' }).run('rm Pods/talk.wav');
    home.configure({ store_max_mb: 2 });
    const { end } = await Object.assign(agent, { turn: '4' }).announce('rm filler');
    home.sh('rm filler');
    expect((await end()).systemMessage).toMatch(/`rm Pods\/talk.wav`.*`git reset.* and 1 more can no longer be undone/);
  });

  test('what a forced undo overwrote outlasts the cap, also in a moved file', async () => {
    const home = plainHome(random('filler', 1_900_000));
    await home.run('mv a.txt moved');
    home.sh('head -c 700000 /dev/urandom >> moved');
    const [{ id }] = await home.history();
    await undo(home, '--force');
    home.configure({ store_max_mb: 2 });
    await home.run('rm filler');
    await home.drift(['redo', '--yes', id]);
    expect(statOf(home, 'moved').size).toBe(700_004);
  });

  test('one wrong reading of the clock expires nothing, and a deletion that does expire is named', async () => {
    const home = plainHome();
    await new Agent(home).run('rm a.txt');
    const runLater = async (days) => said(await home.run('echo x >> b.txt', { env: clockOffBy(home, days) }));
    for (const days of [40, 0, 41]) expect(await runLater(days)).not.toContain('no longer');
    expect((await home.history()).at(-1).undo).toBe('undoable');
    expect(await runLater(43)).toMatch(/After 30 days, .*`rm a\.txt`/);
  });

  test('a restore in one project holds up nothing in another', async () => {
    const home = plainHome('mkdir ~/other; touch ~/other/x');
    await home.run('rm x', { cwd: `${home.path}/other` });
    writeFileSync(
      `${home.path}/stop.cjs`,
      `const fs = require('fs'), { linkSync } = fs;
      fs.linkSync = (...paths) => { fs.writeFileSync('${home.path}/stopped', ''); process.kill(process.pid, 'SIGSTOP'); linkSync(...paths); };`,
    );
    const slow = home.start(['undo', '--yes'], { env: { NODE_OPTIONS: `--require ${home.path}/stop.cjs` } });
    afterThisTest(() => slow.child.kill('SIGKILL'));
    await until(() => existsSync(`${home.path}/stopped`));
    await new Agent(home).run('rm a.txt');
    expect([(await undo(home, (await home.history())[0].id)).code, home.read('a.txt')]).toEqual([0, 'one\n']);
  });

  test('a change of the host name does not make a dead run look alive', async () => {
    const home = plainHome(`echo "require('os').hostname = () => 'elsewhere'" > ~/host.cjs`);
    await home.run('rm a.txt; kill -9 $PPID', { env: { NODE_OPTIONS: `--require ${home.path}/host.cjs` } });
    expect([(await undo(home)).code, home.read('a.txt')]).toEqual([0, 'one\n']);
  });
});
