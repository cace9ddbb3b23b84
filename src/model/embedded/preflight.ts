import { statfsSync } from 'node:fs';
import { cpus, release, totalmem } from 'node:os';
import { driftPath } from '../../config/home.ts';
import { DriftError } from '../../core/errors.ts';
import { byteSize } from '../../core/words.ts';

export interface Machine {
  platform: string;
  arch: string;
  cpu: string;
  /** The kernel's release. */
  kernel: string;
  /** Undefined on macOS, and with musl. */
  glibc: string | undefined;
  memoryBytes: number;
  freeDiskBytes: number;
}

const BINARY_PACKAGES: Record<string, string> = {
  'linux-x64': 'linux-x64',
  'linux-arm64': 'linux-arm64',
  'darwin-arm64': 'mac-arm64-metal',
  'darwin-x64': 'mac-x64',
};
const LEAST_MEMORY_BYTES = 2_500_000_000;

/** The kernel of macOS 14, for which the engine's binaries are built. */
const LEAST_DARWIN = 23;

function freeDiskBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

const lackOfDisk = (neededBytes: number, freeBytes: number): string =>
  `needs ${byteSize(neededBytes)} of disk, and ${byteSize(freeBytes)} is free (DRIFT_HOME can name another disk)`;

export function requireDisk(folder: string, neededBytes: number): void {
  const free = freeDiskBytes(folder);
  if (free < neededBytes) throw new DriftError(`That model ${lackOfDisk(neededBytes, free)}.`, 'Free some space.');
}

export function thisMachine(): Machine {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return {
    platform: process.platform,
    arch: process.arch,
    cpu: cpus()[0]?.model ?? '',
    kernel: release(),
    glibc: header.glibcVersionRuntime,
    memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY),
    freeDiskBytes: freeDiskBytes(driftPath()),
  };
}

function obstacle(machine: Machine, neededBytes: number): string | undefined {
  const { platform, arch, glibc, memoryBytes } = machine;
  if (!BINARY_PACKAGES[`${platform}-${arch}`]) return `it has no build for ${platform} on ${arch}`;
  if (platform === 'darwin' && arch === 'x64' && machine.cpu.includes('Apple')) {
    return 'this is an Intel build of Node on Apple silicon, and it needs the arm64 build';
  }
  const darwin = Number.parseInt(machine.kernel, 10);
  if (platform === 'darwin' && darwin < LEAST_DARWIN) {
    return `it needs macOS 14 or newer, and this is macOS ${darwin < 20 ? '10' : darwin - 9}`;
  }
  if (platform === 'linux' && (glibc ?? '0').localeCompare('2.34', 'en', { numeric: true }) < 0) {
    return `it needs glibc 2.34 or newer, and this system has ${glibc ?? 'another C library'}`;
  }
  if (memoryBytes < LEAST_MEMORY_BYTES) {
    return `it needs ${byteSize(LEAST_MEMORY_BYTES)} of memory, and there is ${byteSize(memoryBytes)}`;
  }
  if (machine.freeDiskBytes < neededBytes) {
    return `it ${lackOfDisk(neededBytes, machine.freeDiskBytes)}`;
  }
  return undefined;
}

/** The npm package with the engine's binary for this machine. Throws, before any download, if it could not run. */
export function binaryPackageFor(machine: Machine, neededBytes: number): string {
  const cause = obstacle(machine, neededBytes);
  if (!cause) return `@node-llama-cpp/${BINARY_PACKAGES[`${machine.platform}-${machine.arch}`]}`;
  throw new DriftError(
    `The embedded engine cannot run here: ${cause}.`,
    'Drift can also use Ollama (https://ollama.com), or any OpenAI-compatible server named in DRIFT_ENDPOINT.',
  );
}
