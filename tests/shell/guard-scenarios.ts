// The guard for typed lines, in every shell, driven through tmux.
import { writeFileSync } from 'node:fs';
import { needs } from '../support/fixtures.ts';
import { treeState, until } from '../support/home.ts';
import { openShell } from './scenarios.ts';

const FILES = `git init -q; mkdir sub src; for f in a b c sub/d src/e; do echo $f > $f; done; git add -A; git commit -qm first
echo edited > a; echo new > untracked; echo kept > sub/extra`;

const DIALECTS = {
  zsh: { private: 'setopt hist_ignore_space', status: '$?', set: (name, value) => `${name}=${value}` },
  bash: { private: 'HISTCONTROL=ignoreboth', status: '$?', set: (name, value) => `${name}=${value}` },
  fish: { private: '', status: '$status', set: (name, value) => `set ${name} ${value}` },
};

/** `run` types a line, waits for the next prompt, and returns what was printed before it. */
export async function openGuarded(shell, program, { config = {}, setup = FILES, ...options } = {}) {
  const configure = `mkdir -p ~/.drift; echo '${JSON.stringify({ guard: true, ...config })}' > ~/.drift/config.json`;
  const opened = await openShell(shell, program, ['rm b'], { ...options, setup: `${configure}; ${setup}` });
  const { terminal } = opened;
  const prompts = () => terminal.screen.split(/^top$/m);
  const run = async (line, { typeIt = () => terminal.enter(line) } = {}) => {
    const count = prompts().length;
    typeIt();
    await until(
      () => prompts().length > count && /[>❯]$/.test(terminal.screen),
      () => `a prompt after ${line}:\n${terminal.screen}`,
    );
    return prompts().at(-2).split('\n').slice(2).join('\n').trim();
  };
  return { ...opened, run };
}

export function guardScenarios(shell, program) {
  const scenario = needs('tmux', program);
  const dialect = DIALECTS[shell];
  const open = (options = {}) => openGuarded(shell, program, options);
  const undo = async (home) => expect(await home.drift(['undo', '--yes'])).toMatchObject({ code: 0 });

  scenario('a typed line that can lose files is saved, and says what was lost', async () => {
    const { home, run } = await open({ before: "alias del='rm -r'; alias zap=del" });
    await run(dialect.set('target', 'sub/d'));
    const lines = {
      'rm a b c': '3 files deleted',
      'mv a b': '1 file overwritten',
      'cp a b && mv c moved': '1 file overwritten',
      'echo x > a': '1 file overwritten',
      "sed -ni 's/b/x/p' b": '1 file overwritten',
      'git -C . reset -q --hard': '1 file overwritten',
      'git clean -qfd': '2 files deleted',
      'rsync -r --delete src/ sub/': '2 files deleted',
      'find . -name e -delete': '1 file deleted',
      'echo untracked | xargs rm': '1 file deleted',
      'zap sub': '2 files deleted',
      'cd ..; /bin/rm work/$target; cd work': '1 file deleted',
    };
    const userFiles = () => Object.entries(treeState(home.work)).filter(([name]) => !name.startsWith('/.git'));
    const before = userFiles();
    for (const [line, loss] of Object.entries(lines)) {
      expect([line, await run(line)]).toEqual([line, `${loss}: drift undo`]);
      await undo(home);
      expect([line, userFiles()]).toEqual([line, before]);
    }
    expect((await home.history()).at(-1)).toMatchObject({ by: 'shell', exit_code: 0, query: `typed in ${shell}` });
  });

  scenario('it is silent where nothing is lost, and a harmless line starts no process', async () => {
    const { home, run, recorded } = await open({ before: "alias ls='ls -1'; alias g=git" });
    for (const line of ['mv a moved', 'gzip b', 'echo x > fresh', 'git stash -q', 'rm -f nothing'])
      expect([line, await run(line)]).toEqual([line, '']);
    await recorded(4);
    home.sh(`printf '#!/bin/sh\\necho "$DRIFT_LINE" >> ~/started\\n' > ~/.drift/bin/drift; touch ~/started`);
    const harmless = [
      'ls',
      'git add c; git branch',
      'cd sub; cd ..',
      'g status -s',
      'git --no-pager log -1',
      'sed -n 1p c',
      'cat c >> log 2>&1',
      'true > /dev/null',
    ];
    for (const line of [
      ...harmless,
      'vim -es +q c',
      'less -F c',
      'npm run dev --help',
      "grep -E 'a|b' c | sort",
      'find . -name c',
    ])
      await run(line);
    expect(home.read('../started')).toBe('');
  });

  scenario('a function that changes the folder is followed, and a loss in git is told', async () => {
    const jump =
      shell === 'fish' ? 'function jump; cd (head -n 1 ~/$argv); end' : 'jump() { cd "$(head -n 1 ~/"$1")"; }';
    const { home, run } = await open({
      before: jump,
      setup: `${FILES}; mkdir ~/far; touch ~/far/d; echo sub > ~/near; echo ~/far > ~/away`,
    });
    expect(await run('jump near && rm d; cd ..')).toBe('1 file deleted: drift undo');
    await undo(home);
    await run('git stash -q');
    expect(await run('git stash drop -q')).toMatch(/stash.*: drift undo$/);
    expect(await run('jump away && rm d')).toBe('1 file deleted: drift undo');
    await undo(home);
    expect(home.list('../far')).toEqual(['d']);
  });

  scenario('it asks before a blocked line or a loss that undo cannot cover, and the user can go on', async () => {
    const config = { snapshot_max_mb: 1, rules: { block: ['touch b'] } };
    const { home, terminal } = await open({ config, setup: 'head -c 2000000 /dev/zero > big' });
    await terminal.enter('echo small > big').sees(/cannot take back big[^$]*esc cancel$/);
    await terminal.press('Escape').sees(/> ?(echo small > big)?$/);
    expect(home.read('big')).toHaveLength(2_000_000);
    await terminal
      .press('C-u')
      .enter('touch b')
      .sees(/blocks "touch b"[^$]*esc cancel$/);
    terminal.enter('yes');
    await until(() => home.list().includes('b'));
  });

  scenario('it fails open, with one line', async () => {
    const { home, run } = await open();
    const breakages = {
      a: 'echo { > ~/.drift/config.json',
      b: 'echo "throw 1" > ~/.drift/app/drift.cjs',
      c: 'echo "for(;;);" > ~/.drift/app/drift.cjs',
      untracked: 'rm -r ~/.drift',
    };
    for (const [file, breakage] of Object.entries(breakages)) {
      home.sh(breakage);
      expect(await run(`rm ${file}`)).toMatch(/^Drift [^\n]*not saved for undo/);
      expect(home.list()).not.toContain(file);
    }
  });

  scenario('the exit code, the last word, the history and other hooks are as without it', async () => {
    const hook = {
      zsh: 'precmd() { echo $? >> ~/codes }',
      bash: "PROMPT_COMMAND='echo $? >> ~/codes'",
      fish: 'function note --on-event fish_postexec; echo $status >> ~/codes; end',
    }[shell];
    const { home, terminal, run } = await open({ after: hook });
    await run('rm a missing');
    expect(await run(`echo ${dialect.status}${shell === 'fish' ? ' missing' : ' $_'} | tee out`)).toBe('1 missing');
    expect(home.read('../codes')).toMatch(/1\n0\n$/);
    await terminal.press('Up', 'Up').sees(/> rm a missing$/);
    expect((await home.history()).at(-1)).toMatchObject({ exit_code: 1, undo: 'undoable' });
  });

  scenario('a job in the background is undone as far as it has come', async () => {
    const { home, run } = await open();
    await run("sh -c 'while [ ! -e ~/go ]; do sleep 0.1; done; rm a' &");
    writeFileSync(`${home.path}/go`, '');
    await until(() => !home.list().includes('a'));
    home.sh('echo mine > essay; touch later');
    await run('rm later');
    await undo(home);
    expect(home.list()).toEqual(expect.arrayContaining(['essay', 'later']));
    await home.drift(['undo', '--yes', (await home.history())[1].id]);
    expect([home.read('a'), home.read('essay')]).toEqual(['edited\n', 'mine\n']);
  });

  scenario('private lines, secrets and shredded files stay out of the store', async () => {
    const { home, run } = await open({
      before: dialect.private,
      setup: 'echo a > a; echo b > b; mkdir d; echo sesame > d/key; echo c > d/c',
    });
    await run(' rm a; : hush');
    await run('API_TOKEN=hunter2hunter2 rm b');
    expect(await run('shred -u d/key; rm -r d')).toMatch(
      /^What shred destroys on purpose is not saved for undo. 1 file deleted: drift undo$/,
    );
    expect(home.sh('grep -rlE "hush|hunter2|sesame" ~/.drift --exclude-dir=app || true')).toBe('');
    for (const _ of 'abd') await undo(home);
    expect([home.list(), home.list('d')]).toEqual([['a', 'b', 'd'], ['c']]);
  });

  scenario(
    'a script, a function, an alias of git and the last word are covered, unless guard_unknown is off',
    async () => {
      const setup = `${FILES}; mkdir ~/else; touch ~/else/c ~/else/f; git config alias.co checkout
      echo 'import os; os.remove("a")' > clean.py`;
      const tidy = shell === 'fish' ? 'function tidy; rm ~/else/f; end' : 'tidy() { rm ~/else/f; }';
      const { home, run } = await open({ setup, before: tidy });
      const userFiles = () =>
        Object.entries(treeState(home.path)).filter(([name]) => /^\/(work|else)\/[^.]/.test(name));
      const before = userFiles();
      const lines = [
        ['python3 clean.py'],
        ['tidy'],
        ['git co -- a'],
        ...(shell === 'fish' ? [] : [['ls ../else/c', 'rm $_']]),
      ];
      for (const some of lines) {
        for (const line of some.slice(0, -1)) await run(line);
        expect([some, await run(some.at(-1))]).toEqual([some, expect.stringMatching(/^1 file \w+: drift undo$/)]);
        await undo(home);
        expect([some, userFiles()]).toEqual([some, before]);
      }
      home.configure({ guard: true, guard_unknown: false });
      expect(await run('python3 clean.py')).toBe('');
    },
  );

  scenario("the shell's own syntax, and a command of several lines, are covered", async () => {
    const { home, terminal, run } = await open();
    const lines = {
      zsh: ['rm sub/*(.)'],
      bash: ['for f in sub/*; do', 'rm $f', 'done'],
      fish: ['for f in sub/*', 'rm $f', 'end'],
    }[shell];
    for (const line of lines) await terminal.enter(line).sees(line);
    await terminal.sees('2 files deleted: drift undo');
    await undo(home);
    expect(home.list('sub')).toEqual(['d', 'extra']);
    await run(shell === 'fish' ? 'abbr -a gone rm' : 'echo c');
    await terminal.enter(shell === 'fish' ? 'gone c' : 'rm !$').sees('1 file deleted: drift undo');
  });

  scenario("the widget's command is saved once, and doctor sees the guard fire", async () => {
    const { terminal, ask, recorded, run } = await open();
    await (await ask()).press('y').sees(/>$/);
    await recorded(1);
    await terminal.enter('drift doctor --json | grep -A2 "guard shell"').sees('saw this very line');
    await terminal.sees(/>$/);
    await run('drift guard off');
    expect(await run('rm c')).toBe('');
    await recorded(1);
  });
}
