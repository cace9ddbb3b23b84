import { pathToFileURL } from 'node:url';
import { Client as NewClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterThisTest, scratchHome } from '../../support/fixtures.ts';
import { treeState } from '../../support/home.ts';

async function connect(home, { cwd = home.work, roots = undefined } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: roots ? { roots: {} } : {} });
  if (roots)
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((path) => ({ uri: pathToFileURL(path).href })),
    }));
  await client.connect(new StdioClientTransport({ command: home.node, args: [home.entry, 'mcp'], cwd, env: home.env }));
  afterThisTest(() => client.close());
  const call = async (name, input = {}) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    return isError ? { refused: content[0].text } : structuredContent;
  };
  return { client, call };
}

test('a command is checked, previewed, run and undone', async () => {
  const home = scratchHome('echo a > a');
  const before = treeState(home.work);
  const { client, call } = await connect(home);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
    'check',
    'preview',
    'run',
    'undo',
    'restore',
  ]);
  const command = 'mv a b; cat; echo out; echo err >&2';
  expect(await call('check', { command })).toMatchObject({ risk: 'medium', readOnly: false });
  expect(await call('preview', { command: 'touch new' })).toMatchObject({
    would_run: true,
    changes: [{ fate: 'created', path: 'new' }],
  });
  expect(treeState(home.work)).toEqual(before);
  const ran = await call('run', { command });
  expect([ran.exit_code, ran.changed, ran.output.split('\n').sort()]).toEqual([0, ['a', 'b'], ['', 'err', 'out']]);
  expect((await home.history())[0]).toMatchObject({ id: ran.id, undo: 'undoable' });
  await call('undo');
  expect(treeState(home.work)).toEqual(before);
});

test('a file is restored by its name, but only inside the folder of the call', async () => {
  const home = scratchHome('echo a > a; echo b > ../b');
  await home.run('rm a ../b');
  const { call } = await connect(home);
  expect(await call('restore', {})).toMatchObject({ deleted: [{ path: `${home.work}/a` }] });
  expect(await call('restore', { path: 'a', list: true })).toMatchObject({ versions: [{ change: 'deleted' }] });
  expect((await call('restore', { path: '../b' })).refused).toContain('is not in');
  expect([(await call('restore', { path: 'a' })).restored, home.read('a')]).toEqual([['a'], 'a\n']);
  await call('undo');
  expect(home.list()).toEqual([]);
});

test('only the config widens what is run', async () => {
  const home = scratchHome("touch a .env; echo 'touch c' > s.py");
  const narrow = await connect(home);
  const refusals = {
    'rm a': 'high',
    'python3 s.py': 'not fully known',
    'cat .env': 'secrets',
    'cat .en?': 'secrets',
    'grep -r x .': 'secrets',
    env: 'secrets',
    '(sleep 1; touch late) &': 'background',
    'curl http://127.0.0.1:1': 'network',
  };
  for (const [command, cause] of Object.entries(refusals))
    expect((await narrow.call('run', { command, force: true, yes: true })).refused).toContain(cause);
  expect(await narrow.call('preview', { command: 'for f in *.py; do cp "$f" "$f.bak"; done' })).toMatchObject({
    would_run: true,
  });
  home.configure({ mcp_risk: 'high', rules: { block: ['touch b'] } });
  const wide = await connect(home);
  for (const command of ['touch b', 'echo {} > ~/.drift/config.json'])
    expect((await wide.call('run', { command })).refused).toContain('Refused');
  await wide.call('run', { command: 'rm a' });
  expect(home.list()).toEqual(['.env', 's.py']);
});

test("the user's start-up files are not changed by default, under any name", async () => {
  const home = scratchHome('echo old > ~/.bashrc; ln -s ~/.bashrc link; mkdir -p dots/bin; echo x > dots/bin/ls');
  const { call } = await connect(home);
  for (const command of ['echo x >> ~/.bashrc', 'echo x >> link', 'cp -r dots/bin ~/bin'])
    expect([command, (await call('run', { command })).refused]).toEqual([
      command,
      expect.stringContaining('run code later'),
    ]);
  expect(home.read('../.bashrc')).toBe('old\n');
  expect(await call('run', { command: 'echo x >> ~/notes.txt' })).toMatchObject({ exit_code: 0 });
});

test('undo takes only its own runs, and never overrules a conflict', async () => {
  const home = scratchHome();
  const { call } = await connect(home);
  await home.run('touch users');
  for (const input of [{}, { id: (await home.history())[0].id }])
    expect((await call('undo', input)).refused).toBeDefined();
  await call('run', { command: 'echo a > own' });
  home.sh('echo edited > own');
  expect((await call('undo', { force: true })).refused).toContain('own');
  expect([home.list(), home.read('own')]).toEqual([['own', 'users'], 'edited\n']);
});

test("a command starts in the client's root, or in the folder that it names", async () => {
  const home = scratchHome("mkdir 'a b' ~/elsewhere");
  const { call } = await connect(home, { cwd: `${home.path}/elsewhere`, roots: [home.work] });
  await call('run', { command: 'touch top' });
  await call('run', { command: 'touch inner', cwd: 'a b' });
  expect([home.list(), home.list('a b'), home.list('../elsewhere')]).toEqual([['a b', 'top'], ['inner'], []]);
  expect(await call('undo')).toMatchObject({ restored: ['a b/inner'] });
  expect((await call('run', { command: 'touch x', cwd: 'missing' })).refused).toContain('is not a folder');
});

test('a client of the 2026 revision opens with server/discover, and gives its roots inside a call', async () => {
  const home = scratchHome('mkdir ~/elsewhere');
  const options = { capabilities: { roots: {} }, versionNegotiation: { mode: { pin: '2026-07-28' } } };
  const client = new NewClient({ name: 'test', version: '2' }, options);
  client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(home.work).href }] }));
  const cwd = `${home.path}/elsewhere`;
  await client.connect(new NewTransport({ command: home.node, args: [home.entry, 'mcp'], cwd, env: home.env }));
  afterThisTest(() => client.close());
  expect([client.getNegotiatedProtocolVersion(), (await client.listTools()).tools.length]).toEqual(['2026-07-28', 5]);
  await client.callTool({ name: 'run', arguments: { command: 'touch top' } });
  expect([home.list(), (await home.history()).length]).toEqual([['top'], 1]);
  await client.callTool({ name: 'undo', arguments: {} });
  expect(home.list()).toEqual([]);
});

test('a long command reports its progress', async () => {
  const home = scratchHome();
  home.configure({ mcp_without_undo: true });
  const { client } = await connect(home);
  const call = { name: 'run', arguments: { command: 'until [ -e heard ]; do sleep 0.1; done' } };
  const { structuredContent } = await client.callTool(call, undefined, { onprogress: () => home.sh('touch heard') });
  expect(structuredContent).toMatchObject({ exit_code: 0 });
});
