import { needs } from '../support/fixtures.ts';
import { guardScenarios, openGuarded } from './guard-scenarios.ts';

const SHELLS = [
  ['zsh', 'zsh'],
  ['bash', 'bash'],
  ['bash', 'bash44'],
  ['fish', 'fish'],
  ['fish', 'fish4'],
];

describe.each(SHELLS)('%s as %s', (shell, program) => {
  guardScenarios(shell, program);

  needs(
    'tmux',
    program,
    'starship',
  )('it works beside starship, with vi keys', async () => {
    const after = {
      zsh: 'bindkey -v; eval "$(starship init zsh)"',
      bash: 'set -u -o vi; eval "$(starship init bash)"',
      fish: 'fish_vi_key_bindings; starship init fish | source',
    }[shell];
    const { terminal } = await openGuarded(shell, program, { after });
    await terminal.enter('rm a').sees('1 file deleted: drift undo');
  });
});

needs('tmux', 'bash')('bash does not take what `read -e` reads for a command', async () => {
  const { terminal, home } = await openGuarded('bash', 'bash', { config: { rules: { block: ['touch b'] } } });
  await terminal.enter('read -ep ask: text; echo "got $text"').sees(/^ask:$/m);
  await terminal.enter('touch b').sees('got touch b');
  expect(await home.history()).toEqual([]);
});

needs('tmux')('old bash says that the guard is not available', async () => {
  const { terminal } = await openGuarded('bash', 'bash', { env: { DRIFT_OLD_BASH: '1' } });
  expect(terminal.screen).toContain('not available in bash before 4.4');
});

describe.each(['zsh', 'bash', 'fish'])('%s', (shell) => {
  needs('tmux', shell)('tells Drift of its lists and folders, and of each line that may run code', async () => {
    const isFish = shell === 'fish';
    const start = 'cd ~/previous; cd ~/work';
    const before = isFish
      ? `function sync; ./x; end; function ls; command ls $argv; end; set name ~/a ~/b; ${start}`
      : `sync() { ./x; }; ls() { command ls "$@"; }; name=(~/a ~/b); ${start}`;
    const setup = 'mkdir ~/previous; echo a > a; echo b > b; touch ~/p ~/q ~/a ~/b ~/previous/d';
    const { home, run } = await openGuarded(shell, shell, { before, setup });
    const line = `rm ${isFish ? '$name' : `"\${name[@]}"`}; cd -; rm d`;
    expect(await run(`${line}; cd ~/work`)).toMatch(/3 files deleted: drift undo$/);

    if (!isFish) {
      await run('set -- ~/q ~/p; false last');
      expect(await run('echo $? $_')).toBe('1 last');
      await run('shift');
      expect(await run('rm "$1"')).toMatch(/1 file deleted: drift undo$/);
    }
    await run(isFish ? "set script 'w a'" : "script='w a'");
    expect(await run('sed -n "$script" b')).toMatch(/1 file overwritten: drift undo$/);

    home.sh(`printf '#!/bin/sh\\necho "$DRIFT_LINE" >> ~/started\\n' > ~/.drift/bin/drift`);
    const running = [
      'find . -name x -exec ./x {} +',
      "sed -n 'w x' ../none",
      'git commit -m x',
      'sync',
      'sed "$script" a',
      'awk "$program" a',
      'find . $tests',
      'PATH=bin ls',
      'LESSOPEN=x ls',
      ...(isFish ? [] : ['case ls in (ls) ./x ;; esac', 'A=$(true) ./x']),
    ];
    for (const typed of ['ls', "sed 's/hello/world/' ../none", ...running]) await run(typed);
    // zsh breaks `case` into lines.
    expect(home.read('../started').trim().replace(/\s+/g, ' ')).toBe(running.join(' '));
  });
});
