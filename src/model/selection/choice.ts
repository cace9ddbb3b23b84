// The engine and model that Drift picked by itself, kept so that they do not change under the user.
import { driftPath, trySaving } from '../../config/home.ts';
import type { ProviderName } from '../../config/schema.ts';
import { readJson } from '../../core/files.ts';

export interface RememberedChoice {
  provider?: ProviderName | undefined;
  models: Partial<Record<ProviderName, string>>;
}

const choicePath = (): string => driftPath('choice.json');

export function rememberedChoice(): RememberedChoice {
  const stored = readJson<Partial<RememberedChoice>>(choicePath());
  return { provider: stored?.provider, models: { ...stored?.models } };
}

export function rememberChoice(choice: RememberedChoice): void {
  // In a read-only home Drift still answers; it only picks anew next time.
  trySaving(choicePath(), `${JSON.stringify({ version: 1, ...choice }, null, 2)}\n`);
}
