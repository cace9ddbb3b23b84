import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Q4_0, Q8_0 } from '../../src/model/embedded/gguf.ts';
import { download, HubRefusal } from '../../src/model/embedded/hub.ts';
import { binaryPackageFor } from '../../src/model/embedded/preflight.ts';
import { chance } from '../support/chance.ts';
import { fakeServer, scratchHome } from '../support/fixtures.ts';

const content = randomBytes(300_000);
const file = {
  repository: 'o/r',
  revision: 'abc',
  name: 'm.gguf',
  bytes: content.length,
  sha256: createHash('sha256').update(content).digest('hex'),
};

async function hub(serve) {
  const server = await fakeServer();
  server.routes['/o/r/resolve/abc/m.gguf'] = (response) => response.writeHead(302, { location: '/cdn' }).end();
  server.routes['/cdn'] = (response, request) => serve(response, Number(/\d+/.exec(request.headers.range ?? '0')[0]));
  process.env.HF_ENDPOINT = server.url;
  return { server, destination: `${scratchHome().work}/m.gguf` };
}

test('a download resumes a part file, and goes on after the connection breaks', async () => {
  const { server, destination } = await hub((response, start) => {
    response.writeHead(206, { 'content-length': content.length - start });
    response.write(content.subarray(start, start + 120_000), () => response.socket.end());
  });
  writeFileSync(`${destination}.part`, content.subarray(0, 1000));
  await download(file, destination, () => {});
  expect(readFileSync(destination).equals(content)).toBe(true);
  expect(server.requests[0].headers.range).toBe('bytes=1000-');
});

test('a server that ignores the range still gives a whole file', async () => {
  const { destination } = await hub((response) => response.end(content));
  writeFileSync(`${destination}.part`, content.subarray(0, 1000));
  await download(file, destination, () => {});
  expect(readFileSync(destination).equals(content)).toBe(true);
});

test('a wrong checksum leaves nothing behind', async () => {
  const { destination } = await hub((response) => response.end(randomBytes(content.length)));
  await expect(download(file, destination, () => {})).rejects.toThrow('checksum');
  expect([destination, `${destination}.part`].filter(existsSync)).toEqual([]);
});

test('a refusal is told apart from a failure', async () => {
  const { destination } = await hub((response) => response.writeHead(403).end());
  await expect(download(file, destination, () => {})).rejects.toBeInstanceOf(HubRefusal);
});

const machine = {
  platform: 'linux',
  arch: 'x64',
  cpu: 'AMD',
  kernel: '6.1.0',
  glibc: '2.36',
  memoryBytes: 8e9,
  freeDiskBytes: 9e9,
};

test.each([
  [{ platform: 'darwin', cpu: 'Apple M2' }, 'Intel build of Node'],
  [{ platform: 'darwin', arch: 'arm64', kernel: '22.6.0' }, 'macOS 14 or newer, and this is macOS 13'],
  [{ glibc: '2.4' }, 'glibc 2.34'],
  [{ glibc: undefined }, 'another C library'],
  [{ freeDiskBytes: 1e8 }, 'disk'],
  [{ memoryBytes: 1e9 }, 'memory'],
])('%j is explained before any download', (trouble, cause) => {
  expect(binaryPackageFor(machine, 1e9)).toBe('@node-llama-cpp/linux-x64');
  expect(binaryPackageFor({ ...machine, platform: 'darwin', kernel: '23.0.0' }, 1e9)).toContain('mac-x64');
  expect(() => binaryPackageFor({ ...machine, ...trouble }, 1e9)).toThrow(cause);
});

test('quantised blocks decode to near their values', () => {
  const { below } = chance(3);
  const half = (bits) =>
    (bits & 0x8000 ? -1 : 1) *
    ((bits >> 10) & 31 ? (1024 + (bits & 1023)) * 2 ** (((bits >> 10) & 31) - 25) : (bits & 1023) * 2 ** -24);
  for (let round = 0; round < 200; round++) {
    const size = 10 ** (below(4) - 2);
    const values = Float32Array.from({ length: 32 }, () => (below(2001) / 1000 - 1) * size);
    const [four, eight] = [Q4_0, Q8_0].map((encoding) => Buffer.from(encoding.encode(values)));
    for (const [index, value] of values.entries()) {
      const nibble = (four[2 + (index % 16)] >> (index < 16 ? 0 : 4)) & 15;
      expect(Math.abs((nibble - 8) * half(four.readUInt16LE()) - value)).toBeLessThan(size / 7.9);
      expect(Math.abs(eight.readInt8(2 + index) * half(eight.readUInt16LE()) - value)).toBeLessThan(size / 150);
    }
  }
});
