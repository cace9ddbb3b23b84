// Ollama 0.40, as its source has it: it refuses adapters, and lists what each model can do.
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { readGguf } from '../../src/model/embedded/gguf-reader.ts';
import { mergeAdapter } from '../../src/model/embedded/merge.ts';
import { TAUGHT_MODEL } from '../../src/model/selection/catalog.ts';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, scratchHome } from '../support/fixtures.ts';
import { ROOT } from '../support/home.ts';
import { writeTinyAdapter, writeTinyModel } from '../support/tiny-model.ts';

const ASK = ['--print', 'list files'];
const sized = (name, size, capabilities) => ({ name, details: { parameter_size: size }, capabilities });
const modelsAsked = (server) => server.chats.map(({ model }) => model);

test('merged weights are the base plus the adapter, and all else is as it was', async () => {
  const { work } = scratchHome();
  const paths = { base: `${work}/base`, adapter: `${work}/adapter`, merged: `${work}/merged` };
  writeTinyModel(paths.base, ['l', 's']);
  writeTinyAdapter(paths.adapter);
  await mergeAdapter(paths, () => ({ update() {}, end() {} }));
  const [base, adapter, merged] = Object.values(paths).map(readGguf);
  const valuesOf = (file, name) => {
    const tensor = file.tensors.find((other) => other.name === name);
    return [...tensor.encoding.decode(file.dataOf(tensor))];
  };
  const name = 'blk.0.ffn_up.weight';
  const [down, up] = ['a', 'b'].map((part) => valuesOf(adapter, `${name}.lora_${part}`));
  const change = (at) =>
    2 * [0, 1, 2, 3, 4, 5].reduce((sum, k) => sum + up[(at >> 6) * 6 + k] * down[k * 64 + (at % 64)], 0);
  const [before, after] = [base, merged].map((file) => valuesOf(file, name));
  const size = (values) => Math.hypot(...values);
  expect(size(after.map((value, at) => value - before[at] - change(at)))).toBeLessThan(
    size(before.map((_, at) => change(at))) / 3,
  );
  expect(merged.metadata).toEqual(base.metadata);
  for (const other of base.tensors.filter((tensor) => tensor.name !== name))
    expect(valuesOf(merged, other.name)).toEqual(valuesOf(base, other.name));

  writeFileSync(paths.base, 'junk');
  await expect(mergeAdapter(paths, undefined)).rejects.toThrow('is damaged');
});

test('the taught model is built without an adapter, and a failed build changes nothing', async () => {
  const { home, server } = await homeWithModel('ls');
  cpSync(`${ROOT}dist`, `${home.path}/dist`, { recursive: true, filter: (path) => !path.endsWith('.gguf') });
  home.entry = `${home.path}/dist/drift.cjs`;
  writeTinyAdapter(`${home.path}/dist/adapter.gguf`);
  home.sh('mkdir -p ~/.drift/models');
  writeTinyModel(`${home.store}/models/${TAUGHT_MODEL.file}`, ['l', 's']);
  let failing = 'base';
  server.routes['/api/blobs/'] = (response, { method }) => response.writeHead(method === 'HEAD' ? 404 : 201).end();
  server.routes['/api/create'] = (response, _, { model, adapters }) => {
    if (adapters) return response.writeHead(400).end('{"error":"LoRA adapters are no longer supported"}');
    if (model.endsWith(failing)) return response.writeHead(500).end('{"error":"no space left on device"}');
    server.models.push(sized(model, '1.7B', ['completion']));
    response.end('{"status":"success"}');
  };
  server.routes['/api/delete'] = (response, _, { name }) => {
    server.models = server.models.filter((model) => model.name !== name);
    response.end();
  };
  const names = () => server.models.map(({ name }) => name);
  const pull = () => home.drift(['models', 'pull', 'drift:1.7b']);

  expect(await pull()).toMatchObject({ code: 1, stderr: expect.stringContaining('no space left') });
  expect([names(), readdirSync(`${home.store}/models`)]).toEqual([['fake:7b'], [TAUGHT_MODEL.file]]);
  // An earlier release left this behind.
  server.models.push(sized('drift:1.7b-base', '1.7B'));
  await home.drift(ASK);
  expect(modelsAsked(server)).toEqual(['fake:7b']);

  server.models.push(sized('drift:1.7b-00000000', '1.7B'));
  failing = '';
  const earlier = await home.drift(['--model', 'drift:1.7b', ...ASK]);
  expect([earlier.stdout, earlier.stderr]).toEqual(['ls\n', expect.stringContaining('the earlier version')]);
  expect((await home.drift(['--model', 'drift:1.7b', ...ASK])).stderr).not.toContain('Building');
  failing = 'nothing';
  expect((await pull()).code).toBe(0);
  await home.drift(['--model', 'drift:1.7b', ...ASK]);
  expect(names()).toEqual(['fake:7b', 'drift:1.7b-base', modelsAsked(server).at(-1)]);
  expect(modelsAsked(server).at(-1)).toMatch(/^drift:1.7b-(?!0{8})[\da-f]{8}$/);
});

test('only a local model that can chat is picked, and it is remembered once it has answered', async () => {
  const { home, server } = await homeWithModel((response) => response.writeHead(500).end(), plan('ls'));
  server.models = [
    sized('huge', '30B'),
    sized('painter', '9B', ['image']),
    sized('judge', '8B', ['decision']),
    { ...sized('far', '8B'), remote_host: 'h' },
    sized('unlisted', '7B'),
    sized('broken', '6B', ['completion']),
    sized('good', '5B', ['completion', 'tools']),
  ];
  server.routes['/api/show'] = (response) => response.end('{"capabilities":["embedding"]}');
  expect((await home.drift(ASK)).code).toBe(1);
  expect(existsSync(`${home.store}/choice.json`)).toBe(false);
  server.models = server.models.filter(({ name }) => name !== 'broken');
  expect((await home.drift(ASK)).code).toBe(0);

  writeFileSync(`${home.store}/choice.json`, '{"version":1,"provider":"ollama","models":{"ollama":"judge"}}');
  expect((await home.drift(ASK)).stderr).toContain('Using good on Ollama');
  expect((await home.drift(['--model', 'painter', ...ASK])).stderr).toContain('painter cannot chat');
  expect(modelsAsked(server)).toEqual(['broken', 'good', 'good']);
});
