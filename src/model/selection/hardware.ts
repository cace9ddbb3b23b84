// Which models this machine can run.
import { existsSync } from 'node:fs';
import { totalmem } from 'node:os';
import type { ProviderName } from '../../config/schema.ts';
import { PROVIDERS } from '../providers/registry.ts';

export interface Hardware {
  accelerator: 'apple' | 'gpu' | undefined;
  memoryBytes: number;
}

/** Apple silicon shares its memory between the model and all other work. */
const LEAST_MEMORY_BYTES = { apple: 15e9, gpu: 7e9, none: 7e9 };

export function thisHardware(): Hardware {
  const isApple = process.platform === 'darwin' && process.arch === 'arm64';
  const hasGpu = existsSync('/dev/nvidia0') || existsSync('/dev/kfd');
  return { accelerator: isApple ? 'apple' : hasGpu ? 'gpu' : undefined, memoryBytes: totalmem() };
}

export const hasRoomForStrongerModel = ({ accelerator, memoryBytes }: Hardware): boolean =>
  memoryBytes >= LEAST_MEMORY_BYTES[accelerator ?? 'none'];

/** Whether the provider would run it quickly enough for a key press. */
export function suitsStrongerModel(hardware: Hardware, provider: ProviderName): boolean {
  const usable = PROVIDERS[provider].library?.accelerators ?? [];
  return hasRoomForStrongerModel(hardware) && usable.some((accelerator) => accelerator === hardware.accelerator);
}
