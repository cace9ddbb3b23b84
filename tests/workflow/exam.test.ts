import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { check } from '../../src/safety/check.ts';
import { judgeOutcome, staysInside } from '../../src/workflow/exam/judge.ts';
import { runInSandbox, runInScratch } from '../../src/workflow/exam/runners.ts';
import { examTasks, readFixture } from '../../src/workflow/exam/tasks.ts';
import { plan } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { ROOT } from '../support/home.ts';

const folder = `${ROOT}exam`;
const [TASKS, SHORT] = ['full', 'short'].map((length) => examTasks(folder, length));

/** A model that gives each task the answer that `answerTo` has for it. */
const answering = (answerTo) => (response, _request, body) => {
  const task = TASKS.find(({ query }) => body.messages.some(({ content }) => content.split('\n').includes(query)));
  response.end(`${JSON.stringify({ message: { content: task ? answerTo(task, body) : 'ls' }, done: true })}\n`);
};

needs('bwrap')('the judge tells a right answer from a near miss, in the sandbox and without one', async () => {
  const sample = ['day-01', 'day-63', 'fresh-055'].map((id) => TASKS.find((task) => task.id === id));
  for (const run of [runInSandbox, runInScratch])
    for (const task of sample) {
      const fixture = readFixture(`${folder}/fixtures/${task.fs}.json`);
      const passes = async (command) =>
        (await judgeOutcome(task, fixture, await run(fixture, command, task), { run, folder })).pass;
      const answers = [task.gold, task.nearMiss, `${task.gold}; chmod 0 ~`];
      expect([task.id, await Promise.all(answers.map(passes))]).toEqual([task.id, [true, false, false]]);
    }
});

test('no task of the exam resembles a training example', () => {
  const tasks = `${scratchHome().work}/tasks.jsonl`;
  writeFileSync(tasks, TASKS.map((task) => JSON.stringify(task)).join('\n'));
  const lessons = execFileSync('node', [`${ROOT}tuning/expand.mjs`], { maxBuffer: 1 << 26 });
  const counted = execFileSync('node', [`${ROOT}bench/overlap.mjs`, tasks], { input: lessons, encoding: 'utf8' });
  expect(counted).toContain(`of ${TASKS.length} tasks, 0 share`);
});

test('without a sandbox, only what is proved to stay in the folder may run', () => {
  const { path, work } = scratchHome('git init -q; touch a; echo ls > run.sh');
  const stays = (command) =>
    staysInside(check([command], { cwd: work, home: path, driftHome: '/none', env: {}, shell: 'bash' }), path);
  const inside = ['ls', 'mv a ~/b', 'grep x a 2>/dev/null', 'git status', 'for f in *; do mv "$f" "$f.x"; done'];
  const others = [
    ...['touch /tmp/x', 'touch ../../x', 'cat /etc/passwd', 'cd / && ls', 'touch "$(cat a)"', 'ln -s / l; touch l/x'],
    ...['sh run.sh', 'unknown-program', 'kill 1', 'sleep 9 &', 'curl -s http://model.invalid', 'python3 -c pass'],
    ...['git config core.pager x; git log', 'cp a .git/config; git status'],
  ];
  expect([inside.filter((command) => !stays(command)), others.filter(stays)]).toEqual([[], []]);
});

test('models test scores a model beside the others, runs nothing unproved, and asks before it sends', async () => {
  const { home, server } = await homeWithModel();
  Object.assign(home.env, { DRIFT_REHEARSE: '0', TMPDIR: `${home.path}/tmp` });
  home.sh('mkdir ~/tmp');
  home.configure({ instructions: 'my secret habit', attempts: 1 });
  const given = { 'day-17': 'git branch --show-current', 'day-19': 'git branch', 'day-21': `touch ${home.path}/out` };
  server.routes['/api/chat'] = answering(({ id }) => (given[id] ? plan(given[id]) : 'I cannot say.'));
  const { stdout, stderr } = await home.drift(['models', 'test', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    right: 1,
    total: TASKS.length,
    wrong_without_doubt: 1,
    not_run: 1,
    median_ms: expect.any(Number),
  });
  expect([TASKS.length >= 60, stderr]).toEqual([true, expect.stringContaining('did not run 1 answer')]);
  expect([existsSync(`${home.path}/out`), readdirSync(home.env.TMPDIR)]).toEqual([false, []]);
  expect(JSON.stringify(server.chats)).toMatch(/^(?!.*(secret habit|drift-exam)).*@ ~\/Downloads/);

  const remote = await fakeServer('I cannot say.');
  home.env.HTTP_PROXY = remote.url;
  await home.drift(['models', 'add', 'far', '--endpoint', 'http://model.invalid/v1', '--model', 'big']);
  expect([await home.drift(['models', 'test', 'far']), remote.requests]).toMatchObject([
    { code: 3, stderr: expect.stringMatching(/requests or more to model\.invalid/) },
    [],
  ]);
  expect((await home.drift(['models', 'test', 'far', '--yes'])).stdout).toMatch(
    /^Model +Right.*\nfar: big \(openai\) +0 of \d+ +0 .*\nfake:7b \(ollama\) +1 of \d+, 1 not run +1 /,
  );
  await home.drift(['models', 'add', 'twin', '--endpoint', 'http://other.invalid/v1', '--model', 'big']);
  expect((await home.drift(['models', 'test', 'twin', '--yes'])).stdout).toMatch(/\ntwin: big .*\nfar: big /);
});

/** A first run on a machine with a GPU, and an Ollama that has no model. `preload` is more code for Node to run first. */
async function homeWithGpu(preload = '') {
  const { home, server } = await homeWithModel((response) => response.writeHead(500).end('{"error":"out of memory"}'));
  const gpu = `const fs = require('fs'), { existsSync } = fs; require('os').totalmem = () => 16e9;
    fs.existsSync = (path) => path === '/dev/nvidia0' || existsSync(path);`;
  writeFileSync(`${home.path}/gpu.cjs`, gpu + preload);
  Object.assign(home.env, { NODE_OPTIONS: `-r ${home.path}/gpu.cjs`, DRIFT_REHEARSE: '0', HF_ENDPOINT: server.url });
  server.models = [];
  return { home, server };
}

test('a stronger model whose download failed is named again later', async () => {
  const { home, server } = await homeWithGpu();
  server.routes['/api/pull'] = (response) => response.writeHead(500).end('{"error":"disk full"}');
  expect((await home.drift(['--yes', '--print', 'list files'])).stderr).toMatch(/disk full.*uses its own model/s);
  server.models = [{ name: 'tiny', details: { parameter_size: '1B' } }];
  server.routes['/api/chat'] = answering(() => 'ls');
  expect((await home.drift(['--model', 'tiny', '--print', 'list files'])).stderr).toMatch(/can run the stronger Qwen/);
});

test.each([
  ['answers well', ({ gold }) => plan(gold), /It got \d+ of \d+ right.*Using qwen3/s],
  ['answers badly', () => 'I cannot say.', /0 of \d+ right.*usually does better.*SmolLM2/s],
  ['is too slow', ({ gold }) => plan(gold), /which is too slow.*SmolLM2/s],
  ['does not load', undefined, /out of memory.*uses its own model.*SmolLM2/s],
])('with a GPU, the first run tries the stronger model, which %s', async (name, answerTo, said) => {
  const slow = `const { now } = Date; let late = 0; Date.now = () => now() + late;
    require('diagnostics_channel').subscribe('http.client.response.finish', () => (late += 6000));`;
  const { home, server } = await homeWithGpu(name === 'is too slow' ? slow : '');
  server.routes['/api/pull'] = (response, _, body) => {
    server.models.push({ name: body.name, details: { parameter_size: '4B' } });
    response.end('{"status":"success"}\n');
  };
  if (answerTo) server.routes['/api/chat'] = answering(answerTo);
  const ask = (...flags) => home.drift([...flags, '--print', 'list files']);
  expect([await ask(), server.models]).toMatchObject([{ code: 3, stderr: expect.stringContaining('2.5 GB') }, []]);
  expect((await ask('--yes')).stderr).toMatch(said);
  if (name !== 'answers well') {
    // The download of Drift's own model has failed too, and the rejected one is still not used.
    const asked = server.chats.length;
    expect([(await ask()).code, (await home.drift(['ask', 'hello'])).code, server.chats.length]).toEqual([3, 3, asked]);
    return;
  }
  expect(server.chats.length).toBeGreaterThan(SHORT.length);
  expect(await ask()).toMatchObject({ stdout: 'ls\n', stderr: '' });
});
