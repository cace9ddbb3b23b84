// The real agents, with a fake model on loopback. They run in a sandbox that can write only in the scratch home.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { callInTurn } from '../../support/agent-models.ts';
import { afterThisTest, fakeServer, needs, scratchHome } from '../../support/fixtures.ts';
import { sandboxFor, treeState } from '../../support/home.ts';

const SCRIPT = 'python3 clean.py';
/** Blocked by a rule of the user's, so nothing dangerous is ever proposed. */
const BLOCKED = 'touch forbidden';

/** Codex's current models call their tools from a script. */
const nested = (tool, input) => ['exec', `text(await tools.${tool}(${JSON.stringify(input)}))`];

const OPENCODE = {
  env: () => ({
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    npm_config_offline: 'true',
  }),
  files: (url) => ({
    '.config/opencode/opencode.json': {
      model: 'fake/fake',
      snapshot: false,
      provider: {
        fake: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1` }, models: { fake: {} } },
      },
    },
  }),
};

const CLIENTS = {
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'fake',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    words: ['-p', 'go', '--allowedTools', 'Bash,Write,Monitor'],
    shell: (command) => ['Bash', { command }],
    write: (path) => ['Write', { file_path: path, content: 'x' }],
    // The model stops, and goes on when Claude Code notifies it that the monitor has ended.
    more: [['Monitor', { command: 'rm ~/other/far; sleep 1', description: 'Wait', timeout_ms: 60_000 }], undefined],
  },
  codex: {
    files: (url) => ({
      '.codex/config.toml': `model = "gpt-6-sol"\nmodel_provider = "fake"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n[features]\nplugins = false\n[model_providers.fake]\nname = "fake"\nbase_url = "${url}/v1"\n`,
    }),
    words: ['exec', '--dangerously-bypass-hook-trust', '--sandbox', 'danger-full-access', 'go'],
    shell: (cmd) => nested('exec_command', { cmd }),
    write: (path) => nested('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch\n`),
    more: [nested('exec_command', { cmd: 'rm far', workdir: '../other' })],
  },
  gemini: {
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'fake', GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    files: () => ({
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        tools: { useRipgrep: false },
      },
    }),
    words: ['--yolo', '--model', 'fake', '-p', 'go'],
    shell: (command) => ['run_shell_command', { command }],
    write: (path) => ['write_file', { file_path: path, content: 'x' }],
  },
  opencode: {
    ...OPENCODE,
    words: ['run', 'go'],
    shell: (command) => ['bash', { command, description: 'Tidy up' }],
    write: (path) => ['write', { filePath: path, content: 'x' }],
  },
  opencode2: {
    ...OPENCODE,
    guard: 'opencode',
    words: ['run', '--standalone', '--auto', 'go'],
    shell: (command) => ['shell', { command }],
    write: (path) => ['write', { path, content: 'x' }],
    more: [['shell', { command: 'rm far', workdir: '../other' }]],
  },
  pi: {
    env: () => ({ PI_OFFLINE: '1' }),
    files: (url) => ({
      '.pi/agent/settings.json': { retry: { baseDelayMs: 1, provider: { maxRetries: 0 } } },
      '.pi/agent/models.json': {
        providers: {
          fake: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'fake', models: [{ id: 'fake' }] },
        },
      },
    }),
    words: ['--provider', 'fake', '--model', 'fake', '-p', 'go'],
    shell: (command) => ['bash', { command }],
    write: (path) => ['write', { path, content: 'x' }],
    // pi tries again after an error, within the same turn.
    more: [(response) => response.writeHead(503).end('overloaded'), ['bash', { command: 'rm ~/other/far' }]],
  },
};

for (const [name, client] of Object.entries(CLIENTS))
  needs('bwrap', name)(`${name} deletes an ignored file through a script, and undo takes back its turn`, async () => {
    const home =
      scratchHome(`git init -q; echo .env > .gitignore; echo KEY=1 > .env; mkdir ~/other ~/tmp; touch ~/other/far
      echo 'import os; os.remove(".env")' > clean.py`);
    const server = await fakeServer();
    const { more = [], guard = name } = client;
    callInTurn(server, [client.shell(SCRIPT), ...more, client.write(`${home.work}/made`), client.shell(BLOCKED)]);
    for (const [file, content] of Object.entries(client.files?.(server.url) ?? {})) {
      mkdirSync(dirname(`${home.path}/${file}`), { recursive: true });
      writeFileSync(`${home.path}/${file}`, typeof content === 'string' ? content : JSON.stringify(content));
    }
    home.configure({ rules: { block: [BLOCKED] } });
    expect((await home.drift(['guard', 'on', guard], { env: { PATH: '/usr/bin:/bin' } })).code).toBe(0);
    const files = () => Object.entries(treeState(home.work)).filter(([path]) => !path.startsWith('/.git'));
    const before = files();

    // Whatever else a client would fetch goes to the fake too, as its proxy.
    const proxy = { HTTPS_PROXY: server.url, HTTP_PROXY: server.url, NO_PROXY: '127.0.0.1' };
    const env = { ...home.env, ...proxy, ...client.env?.(server.url), TMPDIR: `${home.path}/tmp`, PWD: home.work };
    const [sandbox, ...words] = [...sandboxFor(home), name, ...client.words];
    const child = spawn(sandbox, words, { cwd: home.work, env, stdio: ['ignore', 'pipe', 'pipe'] });
    afterThisTest(() => child.kill('SIGKILL'));
    const [said, complaints] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    expect([home.list(), said + complaints]).toEqual([
      ['.git', '.gitignore', 'clean.py', 'made'],
      expect.stringContaining('Done.'),
    ]);
    expect(home.list('../other')).toEqual(more.length > 0 ? [] : ['far']);
    expect(JSON.stringify(server.requests.at(-1).body)).toContain('Drift blocked this command');

    expect((await home.drift(['undo', '--yes'])).stderr).toContain(
      `a turn of ${2 + more.filter(Array.isArray).length} runs`,
    );
    expect([files(), home.list('../other')]).toEqual([before, ['far']]);
    expect((await home.drift(['doctor'])).stdout).toMatch(new RegExp(`ok +guard ${guard} .*last called it`));
  });
