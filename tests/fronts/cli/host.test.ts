import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { findProgram } from '../../../src/runner/probe.ts';
import { plan } from '../../support/fake-server.ts';
import { afterThisTest, fakeServer, gate, needs, scratchHome } from '../../support/fixtures.ts';
import { until } from '../../support/home.ts';
import { Terminal } from '../../support/tmux.ts';

const withSsh = needs('ssh', '/usr/sbin/sshd', 'fish', 'tmux');

/** An sshd on loopback whose logins land in a scratch home, and a home whose `ssh` knows it as "there". */
async function twoMachines(replies, { shell = 'sh', hasDrift = true } = {}) {
  const server = await fakeServer(...replies);
  const here = scratchHome('', {
    DRIFT_PROVIDER: 'openai',
    DRIFT_ENDPOINT: `${server.url}/v1`,
    DRIFT_API_KEY: 'PRIVATE-KEY',
  });
  const there = scratchHome('mkdir -p ~/.local/bin');
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  const { port } = free.address();
  await once(free.close(), 'close');
  here.sh('mkdir ~/bin; for key in host user; do ssh-keygen -q -t ed25519 -N "" -f ~/$key; done');
  const script = (path, text) => writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  if (hasDrift) script(`${there.path}/.local/bin/drift`, `exec ${process.execPath} ${there.entry} "$@"`);
  script(`${there.path}/login`, `cd ${there.work}; PATH=/usr/bin:/bin exec ${shell} -c "$SSH_ORIGINAL_COMMAND"`);
  const client = `-F /dev/null -p ${port} -i ~/user -o HostName=127.0.0.1 -o UserKnownHostsFile=${here.path}/known -o StrictHostKeyChecking=no -o LogLevel=error`;
  script(`${here.path}/bin/ssh`, `exec ${findProgram('ssh')} ${client} "$@"`);
  here.env.PATH = `${here.path}/bin:${here.env.PATH}`;
  const options = [
    ...[
      `ListenAddress=127.0.0.1:${port}`,
      `HostKey=${here.path}/host`,
      `AuthorizedKeysFile=${here.path}/user.pub`,
      'PidFile=none',
    ],
    ...['StrictModes=no', 'StreamLocalBindMask=0111', `SetEnv=HOME=${there.path}`, `ForceCommand=${there.path}/login`],
  ];
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const sshd = spawn('/usr/sbin/sshd', ['-De', '-f', '/dev/null', ...options.flatMap((option) => ['-o', option])]);
  afterThisTest(() => sshd.kill());
  await once(sshd.stderr, 'data');
  return { here, there, server };
}

withSsh('the Drift there plans with the model here, and its machine gets no key and no way to the model', async () => {
  const pause = gate();
  const { here, there, server } = await twoMachines([{ text: plan('printenv > seen'), pause }], { shell: 'fish' });
  const request = String.raw`it's a \\ "$(touch no)" *`;
  const done = here.drift(['--host', 'there', '--yes', '--force', request]);
  await until(() => server.chats.length > 0);
  const [socket] = /\/tmp\/drift-\w+\.sock/.exec(
    here.sh(`ps -ww -o args= -p "$(pgrep -f '^[^ ]*ssh .*${here.path}/user')"`),
  );
  expect(here.sh(`ls -l ${socket}`)).toMatch(/^srw-------/);
  const stranger = `http.get({ socketPath: '${socket}', path: '/model' }, () => console.log('in')).on('error', () => console.log('out'))`;
  expect((await promisify(execFile)(process.execPath, ['-e', stranger])).stdout).toBe('out\n');
  pause.open();
  expect(await done).toMatchObject({ code: 0 });
  expect([there.list(), here.list(), server.requests.at(-1).headers.authorization]).toEqual([
    ['seen'],
    [],
    'Bearer PRIVATE-KEY',
  ]);
  expect(server.prompt).toContain(request);
  expect([there.read('seen').includes('PRIVATE'), existsSync(socket)]).toEqual([false, false]);
  expect(await here.drift(['--host=there', 'undo', '--yes'])).toMatchObject({ code: 0 });
  expect([there.list(), (await here.drift(['--host', 'there', 'run', '-y', '--', 'exit 9'])).code]).toEqual([[], 9]);
});

withSsh('a chat there is drawn in the terminal here', async () => {
  const { here } = await twoMachines(['Hello from afar.']);
  const terminal = await new Terminal(here)
    .enter('drift --host there chat hi; echo "exit=$?"')
    .sees(/Hello from afar.*\/ commands/s);
  await terminal.press('C-d').sees('exit=0');
});

withSsh('without Drift there, it says how to install it', async () => {
  const { here } = await twoMachines(['x'], { hasDrift: false });
  expect(await here.drift(['--host', 'there', 'history'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not installed on there.*install\.sh/),
  });
  expect((await here.drift(['--host', '-oProxyCommand=x', 'history'])).code).toBe(2);
});
