// The engine and model that Drift picked by itself, kept so that they do not change under the user.
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { orUndefined } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import type { Provider } from '../model.ts';

export interface Choice {
  provider?: Provider;
  models: Partial<Record<Provider, string>>;
}

const choicePath = (): string => driftPath('choice.json');

export function rememberedChoice(): Choice {
  const stored = orUndefined<Partial<Choice>>(() => JSON.parse(readText(choicePath()) ?? ''));
  return { provider: stored?.provider, models: { ...stored?.models } };
}

export function rememberChoice(choice: Choice): void {
  // In a read-only home Drift still answers; it only picks anew next time.
  orUndefined(() => {
    ensureDriftHome();
    replaceFile(choicePath(), `${JSON.stringify({ version: 1, ...choice }, null, 2)}\n`);
  });
}
