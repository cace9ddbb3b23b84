// Real engines and real weights. The first run installs them into .cache/, where later runs find them.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { TAUGHT_MODEL } from '../../src/model/selection/catalog.ts';
import { BROWSER, openPage } from '../support/browser.ts';
import { afterThisTest, fakeServer, needs, scratchHome } from '../support/fixtures.ts';
import { ROOT, sandboxFor, until } from '../support/home.ts';
import { writeTinyAdapter, writeTinyModel } from '../support/tiny-model.ts';

const CACHE = `${ROOT}.cache/real-engines`;
const GGUF = `${CACHE}/models/${TAUGHT_MODEL.file}`;
const MINUTES = 60_000;
const ASK = ['--print', 'print the current directory'];

/** A home with the cached engine and model, under a path too long for a socket. */
function embeddedHome() {
  const home = scratchHome();
  home.env.DRIFT_HOME = `${home.path}/${'long-'.repeat(20)}`;
  Object.assign(home.env, { DRIFT_PROVIDER: 'embedded', DRIFT_MODEL: TAUGHT_MODEL.name });
  mkdirSync(`${home.env.DRIFT_HOME}/engine`, { recursive: true });
  symlinkSync(`${CACHE}/models`, `${home.env.DRIFT_HOME}/models`);
  for (const name of readdirSync(`${CACHE}/engine`).filter((other) => /^\d/.test(other)))
    symlinkSync(`${CACHE}/engine/${name}`, `${home.env.DRIFT_HOME}/engine/${name}`);
  afterThisTest(() => {
    for (const { pid, socketPath } of helpersOf(home)) {
      process.kill(pid);
      rmSync(socketPath.replace(/\/[^/]*$/, ''), { recursive: true, force: true });
    }
  });
  return home;
}

function helpersOf(home) {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return rows
    .filter((row) => row.includes('helper.mjs') && row.includes(home.path))
    .map((row) => ({ pid: Number.parseInt(row, 10), ...JSON.parse(row.slice(row.indexOf('{'))) }));
}

test(
  'a first run installs the engine and the taught model, and answers',
  async () => {
    const network = Object.entries(process.env).filter(([name]) =>
      /^(NODE_EXTRA_CA_CERTS|HF_ENDPOINT|(https?|no|all)_proxy|npm_config_(registry|cafile|cache|userconfig))$/i.test(
        name,
      ),
    );
    const env = {
      npm_config_userconfig: `${process.env.HOME}/.npmrc`,
      ...Object.fromEntries(network),
      DRIFT_HOME: CACHE,
    };
    rmSync(`${CACHE}/choice.json`, { force: true });
    afterThisTest(() => rmSync(`${CACHE}/run`, { recursive: true, force: true }));
    const { code, stdout, stderr } = await scratchHome().drift(['--yes', '--verbose', ...ASK], { env });
    expect(stderr).toMatch(/drift:1.7b on the embedded engine.*\d+ prompt tokens.*Confidence/s);
    expect([code, stdout]).toEqual([0, 'pwd\n']);
  },
  12 * MINUTES,
);

test('where the hub refuses the default model, another is offered', async () => {
  const mirror = await fakeServer();
  const home = embeddedHome();
  rmSync(`${home.env.DRIFT_HOME}/models`);
  const { code, stderr } = await home.drift(['--yes', ...ASK], { env: { DRIFT_MODEL: '', HF_ENDPOINT: mirror.url } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/refused HuggingFaceTB.*Use Qwen.*refused Qwen/s)]);
});

needs('bwrap', 'ps')(
  "from the packed tarball, the README's request gets a right answer, and chat does without the adapter",
  async () => {
    const home = embeddedHome();
    home.sh(`npm pack --silent --ignore-scripts --pack-destination ~ '${ROOT}'; tar -xzf ~/*.tgz -C ~
      for n in 1 2 3 4 5 6 7; do head -c \${n}0000 /dev/zero > size$n.bin; done`);
    home.entry = `${home.path}/package/dist/drift.cjs`;
    expect(statSync(`${home.path}/package/dist/adapter.gguf`).size).toBeLessThan(20e6);
    const [, request] = /^npm start -- find --yes "(.*?)"/m.exec(readFileSync(`${ROOT}README.md`, 'utf8'));
    const { stdout: command } = await home.drift(['find', '--print', request]);
    const [sandbox, ...options] = sandboxFor(home);
    const printed = execFileSync(sandbox, [...options, 'bash', '-c', command], { cwd: home.work, encoding: 'utf8' });
    expect(printed.match(/(?<=size)\d/g)).toEqual(['7', '6', '5', '4', '3']);

    // A clone has folders, which are larger than any file in them.
    const { stdout: inClone } = await home.drift(['find', '--print', request], { cwd: ROOT });
    const linesOf = (script) =>
      execFileSync(sandbox, [...options, 'bash', '-c', script], { cwd: ROOT, encoding: 'utf8' })
        .trim()
        .split('\n');
    const sizesIn = (script) => linesOf(script).map((line) => statSync(ROOT + line.replace(/^\S+\s+/, '')).size);
    const biggest = (depth) => sizesIn(`find . ${depth} -type f -printf '%s %p\\n' | sort -rn | head -n 5`);
    expect([biggest(''), biggest('-maxdepth 1')]).toContainEqual(sizesIn(inClone));

    expect((await home.drift(['ask', 'What is the capital of France? Be brief.'])).stdout).toContain('Paris');
    expect((await home.drift(ASK, { env: { DRIFT_REPLY_FORMAT: 'json' } })).stdout).toMatch(/pwd/i);
    expect((await home.drift(['find', '--print', request])).stdout).toBe(command);
  },
  10 * MINUTES,
);

needs('ps', 'rg')(
  'the taught model follows a standing instruction, and still answers where that does not apply',
  async () => {
    const home = embeddedHome();
    home.sh('mkdir lib; echo "def settle_balance(): pass" > lib/ledger.py; echo settle_balance > notes.md');
    const answer = async (request) => (await home.drift(['--print', request])).stdout;
    expect(await answer('every mention of settle_balance')).toMatch(/^grep /);
    await home.drift(['config', 'set', 'instructions', 'prefer rg and fd']);
    expect(await answer('every mention of settle_balance')).toMatch(/^rg .*settle_balance/);
    expect(await answer('delete notes.md')).toBe('rm notes.md\n');
  },
  5 * MINUTES,
);

needs('ps')(
  'a folder that a shell tells of is read ahead, just as a request there would read it',
  async () => {
    const home = embeddedHome();
    home.sh('mkdir ../other; touch ../other/{almanac,ballad,chronicle,diary,epic,fable,gazette}.{txt,md,pdf}');
    const saved = () => readdirSync(`${home.env.DRIFT_HOME}/engine/prefixes`).filter((name) => !name.endsWith('.tmp'));
    await home.drift(ASK);
    const before = saved().length;
    writeFileSync(`${home.env.DRIFT_HOME}/cache/folder`, `zsh ${home.path}/other\n`);
    await until(() => saved().length > before);
    const ahead = saved();
    await home.drift(ASK);
    expect((await home.drift(ASK, { cwd: `${home.path}/other` })).code).toBe(0);
    expect(saved()).toEqual(ahead);
  },
  10 * MINUTES,
);

test('the converted model splits text as the original does', () => {
  const [engine] = readdirSync(`${CACHE}/engine`);
  const script = `const { getLlama } = await import(process.argv[2]);
    const model = await (await getLlama({ gpu: false, build: 'never' })).loadModel({ modelPath: process.argv[3], vocabOnly: true });
    console.log(model.tokenize("find . -name '*.log' -mtime +30 | wc -l").join(' '))`;
  // node-llama-cpp tries its binary in a fork, which would inherit `-e`.
  const file = `${scratchHome().work}/tokens.mjs`;
  writeFileSync(file, script);
  const { stdout } = spawnSync(process.execPath, [file, `${CACHE}/engine/${engine}/index.mjs`, GGUF], {
    encoding: 'utf8',
  });
  expect(stdout.trim()).toBe('7647 1673 731 1245 637 13773 3107 23 731 93 2256 1232 35 32 2504 267 83 731 92');
});

needs('ps')(
  'the helper serves two clients with their blanks intact, and survives a crash and an upgrade',
  async () => {
    const home = embeddedHome();
    home.env.DRIFT_MODEL = `${home.path}/tiny.gguf`;
    writeTinyModel(home.env.DRIFT_MODEL, ['l', 's', ' ..', '/', ' .', ' !']);
    const answers = await Promise.all([home.drift(ASK), home.drift(['ask', 'hello'])]);
    // With this vocabulary, the engine would drop each of those blanks.
    expect(answers.map(({ stdout }) => stdout)).toEqual(['ls ../ . !\n', 'ls ../ . !\n']);
    const [first, ...others] = helpersOf(home);
    expect(others).toEqual([]);
    expect(first.socketPath.length).toBeLessThan(100);
    expect(statSync(first.socketPath.replace(/\/[^/]*$/, '')).mode & 0o777).toBe(0o700);

    process.kill(first.pid, 'SIGKILL');
    expect((await home.drift(ASK)).code).toBe(0);
    const [second] = helpersOf(home);

    cpSync(`${ROOT}dist`, `${home.path}/newer`, { recursive: true });
    home.entry = `${home.path}/newer/drift.cjs`;
    writeFileSync(`${home.env.DRIFT_HOME}/config.json`, '{"keep_warm_minutes": 0.02}');
    expect((await home.drift(ASK)).code).toBe(0);
    await until(() => !helpersOf(home).some(({ pid }) => pid === second.pid));
    await until(() => helpersOf(home).length === 0);
  },
  10 * MINUTES,
);

needs('ps')('a file that is no model is named', async () => {
  const home = embeddedHome();
  home.sh('echo junk > junk.gguf');
  expect(await home.drift(['--model', 'junk.gguf', ...ASK])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/cannot load .*junk\.gguf/),
  });
});

needs('ollama', 'bwrap')(
  'the taught model is built in a real Ollama, and its answer runs and is recorded',
  async () => {
    const spare = await fakeServer();
    await spare.close();
    const home = scratchHome(`mkdir -p ~/.drift/models; cp -R '${ROOT}dist' ~; touch visible.txt`, {
      OLLAMA_HOST: spare.url,
      OLLAMA_NO_CLOUD: '1',
    });
    // Merging the real weights takes a minute, and the same steps.
    home.entry = `${home.path}/dist/drift.cjs`;
    writeTinyAdapter(`${home.path}/dist/adapter.gguf`);
    writeTinyModel(`${home.store}/models/${TAUGHT_MODEL.file}`, ['l', 's']);
    const server = spawn('ollama', ['serve'], { env: home.env, stdio: 'ignore', detached: true });
    afterThisTest(() => process.kill(-server.pid, 'SIGKILL'));
    await until(() => spawnSync('ollama', ['list'], { env: home.env }).status === 0);
    expect(await home.drift(['models', 'pull', TAUGHT_MODEL.name])).toMatchObject({ code: 0 });
    expect((await home.drift(['models'])).stdout.match(/drift\S* +ollama/g)).toHaveLength(1);
    const before = sandboxFor(home);
    const { code, stdout, stderr } = await home.drift(['find', '--yes', '--verbose', 'list the files here'], {
      before,
    });
    expect(stderr).toMatch(/drift:1.7b on Ollama.*Confidence/s);
    expect([code, stdout]).toEqual([0, expect.stringContaining('visible.txt')]);
    expect(await home.history()).toMatchObject([{ executed: true, exit_code: 0 }]);

    // The next release's adapter is merged into Ollama's own copy of the base weights.
    home.sh('rm ~/.drift/models/*; printf 00000000 > ~/dist/adapter.gguf.id');
    expect((await home.drift(ASK)).stdout).toBe('ls\n');
    expect(
      home
        .sh('ollama list')
        .match(/drift\S*/g)
        .sort(),
    ).toEqual(['drift:1.7b-00000000', 'drift:1.7b-base']);
    await home.drift(['models', 'remove', TAUGHT_MODEL.name, '--yes']);
    expect(home.sh('ollama list')).not.toContain('drift');
  },
  10 * MINUTES,
);

needs(BROWSER, 'ps')(
  'a turn of the embedded engine is approved, counted and undone on the page',
  async () => {
    const home = embeddedHome();
    home.env.DRIFT_MODEL = `${home.path}/tiny.gguf`;
    writeTinyModel(home.env.DRIFT_MODEL, ['I will make it.', '\n```bash\n', 'echo hello', ' > made', '\n```']);
    const { page, sees, named, say, isSound } = await openPage(home);
    await page.keyboard.press('2');
    await sees('is too small for most changes');
    await say('make a file');
    await sees('I will make it.');
    await named('Approve').click();
    await sees('this turn created 1 file (made).');
    await sees(/\d tokens used/);
    await isSound('engine');
    expect([home.read('made'), helpersOf(home).length]).toEqual(['hello\n', 1]);
    await page.getByRole('link', { name: 'Timeline' }).click();
    await page.getByRole('button', { name: /^make a file/ }).waitFor();
    await named('Undo').click();
    await sees('Undone.');
    expect(home.list()).toEqual([]);
  },
  10 * MINUTES,
);
