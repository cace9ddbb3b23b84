// The engine and model that Drift picked by itself, kept so that they do not change under the user.
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import type { ProviderName } from '../../config/schema.ts';
import { attempt, UNREACHABLE, UNWRITABLE } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import { parsedJson } from '../transport/http.ts';

export interface RememberedChoice {
  provider?: ProviderName | undefined;
  models: Partial<Record<ProviderName, string>>;
}

const choicePath = (): string => driftPath('choice.json');

export function rememberedChoice(): RememberedChoice {
  const stored = parsedJson<Partial<RememberedChoice>>(attempt(UNREACHABLE, () => readText(choicePath())) ?? '');
  return { provider: stored?.provider, models: { ...stored?.models } };
}

export function rememberChoice(choice: RememberedChoice): void {
  // In a read-only home Drift still answers; it only picks anew next time.
  attempt(UNWRITABLE, () => {
    ensureDriftHome();
    replaceFile(choicePath(), `${JSON.stringify({ version: 1, ...choice }, null, 2)}\n`);
  });
}
