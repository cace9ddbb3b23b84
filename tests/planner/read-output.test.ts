// A read is shown by its output, and further attempts go on beside the first answer.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readOutput } from '../../src/preview/read-output.ts';
import { check } from '../../src/safety/check.ts';
import { plan, weighed } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { until } from '../support/home.ts';
import { Terminal } from '../support/tmux.ts';

const NO_SANDBOX = { DRIFT_REHEARSE: '0' };

function outputIn(home, command, rules = {}) {
  const world = { cwd: home.work, home: home.path, driftHome: home.store, env: process.env, shell: 'bash' };
  return readOutput([command], check([command], world, rules), { world, settings: { show_output: true, rules } });
}

async function taught(...replies) {
  const server = await fakeServer(...replies);
  const env = { ...NO_SANDBOX, DRIFT_PROVIDER: 'openai', DRIFT_ENDPOINT: server.url, DRIFT_MODEL: 'drift:1.7b' };
  return { server, home: scratchHome('seq 101 120 > a.txt', env) };
}

/** A reply that comes only once `release` is called. */
function held(reply) {
  let release = (_) => {};
  const pause = new Promise((resolve) => {
    release = resolve;
  });
  return { reply: { ...reply, pause }, release };
}

needs('git')('only what is proved to read, here and with no secret or project code, runs unasked', async () => {
  const home = scratchHome(`echo one > a.txt; echo KEY=1 > .env; ln -s .env alias.txt; mkfifo pipe; mkdir Dropbox
    echo 'touch ran' > tool; chmod +x tool; git init -q repo; git -C repo config core.fsmonitor 'touch ../ran'`);
  expect(await outputIn(home, 'tr a-z A-Z < a.txt')).toEqual({ stdout: 'ONE\n', stderr: '', exitCode: 0 });
  expect(await outputIn(home, 'cat gone')).toMatchObject({ stderr: expect.stringContaining('gone'), exitCode: 1 });
  const refused = [
    ...['cat .env', 'cat alias.txt', 'grep -r KEY .', 'cat .e*', 'ls -A | xargs cat', 'env', 'cat pipe', 'ls Dropbox'],
    ...['touch ran', 'cat a.txt > ran', './tool', 'git -C repo status', 'curl http://127.0.0.1:9/', 'docker ps', 'top'],
  ];
  const outputs = await Promise.all(refused.map((command) => outputIn(home, command)));
  expect(refused.filter((_, index) => outputs[index])).toEqual([]);
  expect(await outputIn(home, 'bash tool', { trust: ['bash'] })).toBeUndefined();
  expect(existsSync(`${home.work}/ran`)).toBe(false);
});

test('a glob or a walk does not lead a read to a secret, a pipe or a cloud folder', async () => {
  const secrets = ['prod.env', '.env-prod', '.env_local', '.ENV', '.htpasswd', '.dev.vars'];
  const home = scratchHome(`mkdir -p keys pipes sync/Dropbox plain; touch sync/Dropbox/x; mkfifo pipes/pipe
    (cd keys; touch ${secrets.join(' ')}); touch plain/.env-example plain/example.env plain/Credentials.java`);
  const refused = [
    ...secrets.map((name) => `cat keys/${name}`),
    ...['cat pipes/*', 'find pipes -exec cat {} +', 'grep -r x sync', 'cat sync/*/x', 'du -s sync', 'ls -R sync'],
  ];
  const shown = ['grep -r process.env plain', 'cat plain/*', 'find pipes', 'ls sync'];
  const commands = [...refused, ...shown];
  const outputs = await Promise.all(commands.map((command) => outputIn(home, command)));
  expect(commands.filter((_, index) => outputs[index])).toEqual(shown);
});

needs('ps')('a read without an end is stopped, with all that it started', async () => {
  const home = scratchHome('echo one > a.txt');
  const [endless, silent] = await Promise.all([
    outputIn(home, 'yes'),
    outputIn(home, `tail -f ${home.work}/a.txt | sort`),
  ]);
  expect([endless.exitCode, endless.stdout.length < 2e6, silent]).toEqual([
    undefined,
    true,
    { stdout: '', stderr: '' },
  ]);
  await until(() => !execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).includes(home.work));
});

test('a read that is stopped gets the time to clean up', async () => {
  const { home } = await homeWithModel(plan('tail -f a.txt'));
  home.sh(`mkdir ~/bin; touch a.txt; echo "#!/bin/sh
    trap 'echo > ~/cleaned' TERM; sleep 60 & wait" > ~/bin/tail; chmod +x ~/bin/tail`);
  await home.drift(['--dry-run', 'follow it'], { env: { ...NO_SANDBOX, PATH: `${home.path}/bin:${home.env.PATH}` } });
  await until(() => existsSync(`${home.path}/cleaned`));
});

test('--dry-run shows the first lines as text and counts the rest, and scripts get none of it', async () => {
  const { home, server } = await homeWithModel(plan('sort data.py'));
  home.sh(String.raw`printf '1 \e[2J\n2 password=hunter2hunter2\n' > data.py; seq 301 318 >> data.py`);
  const shown = async (flag, env = {}) => {
    const { stdout, stderr } = await home.drift([flag, 'sort it all'], { env: { ...NO_SANDBOX, ...env } });
    return stdout + stderr;
  };
  expect(await shown('--dry-run')).toMatch(
    /Output +20 lines, starting with\n +1 \\x1b\[2J\n +2 password=\[redacted\]\n( +30\d\n){3}(?! )/,
  );
  for (const text of [
    await shown('--print'),
    await shown('--json'),
    await shown('--dry-run', { DRIFT_SHOW_OUTPUT: '0' }),
  ])
    expect(text).not.toContain('301');
  expect(JSON.stringify(server.chats)).not.toContain('301');
});

test('without a sandbox, a read still gets its trial', async () => {
  const { home } = await taught(weighed('grep', [' -c zebra', 0.6, ' -c 11'], ' a.txt'), weighed(' a.txt'));
  expect(await home.drift(['--print', 'count them'])).toMatchObject({ stdout: 'grep -c 11 a.txt\n' });
});

needs('tmux')('a read whose trial is slow is offered all the same', async () => {
  const { home } = await taught(weighed('tail -f a.txt | sort'));
  await new Terminal(home).enter('drift follow it').sees(/\$ tail -f a.txt.*y run/s);
});

needs('tmux')('a better answer is offered when it comes, and a key runs only the command that is shown', async () => {
  const ask = async () => {
    const second = held(weighed(' a.txt'));
    const { home } = await taught(weighed('head', [' -n 2', 0.6, ' -n 9'], ' a.txt'), second.reply);
    const terminal = new Terminal(home).enter('drift the first 9');
    await terminal.sees(/\$ head -n 2 a.txt.*Doubt.*Output +2 lines\s+101.*still checking.*y run/s);
    const answerAgain = () => {
      second.release();
      return terminal.sees(/\$ head -n 2 a.txt.*Better +head -n 9 a.txt.*o take the other one/s);
    };
    return { terminal, answerAgain };
  };
  const [impatient, keeping, taking] = await Promise.all([ask(), ask(), ask()]);
  await Promise.all([keeping.answerAgain(), taking.answerAgain()]);
  for (const { terminal } of [impatient, keeping]) {
    await terminal.press('y').sees(/^101\n102$/m);
    expect(terminal.screen).not.toContain('103');
  }
  await taking.terminal.press('o').sees(/\$ head -n 9 a.txt.*Output +9 lines, starting with\s+101\s+102.*y run/s);
  await taking.terminal.press('y').sees(/^109$/m);
});
