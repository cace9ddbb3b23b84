// Ollama holds the taught model as two: the base weights, and those merged with the adapter of one release.
import { readFileSync } from 'node:fs';
import { adapterPath } from '../../embedded/layout.ts';
import { TAUGHT_MODEL } from '../../selection/catalog.ts';

export const TAUGHT_BASE = `${TAUGHT_MODEL.name}-base`;
export const taughtTag = (): string => `${TAUGHT_MODEL.name}-${readFileSync(`${adapterPath()}.id`, 'utf8')}`;
export const isPartOfTaught = (name: string): boolean => name.startsWith(`${TAUGHT_MODEL.name}-`);

/** This release's if it is there, or else an earlier one's. Undefined unless both parts are there. */
export function taughtTagAmong(models: { name: string }[]): string | undefined {
  const parts = models.map(({ name }) => name).filter(isPartOfTaught);
  if (!parts.includes(TAUGHT_BASE)) return undefined;
  return parts.includes(taughtTag()) ? taughtTag() : parts.find((name) => name !== TAUGHT_BASE);
}
