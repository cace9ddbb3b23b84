// Which of Ollama's models to use, where the user names none.
import { billionsIn } from '../../model.ts';
import { CODER_MODEL, TAUGHT_MODEL } from '../../selection/catalog.ts';
import type { Server } from '../../transport/failures.ts';
import { findModel, type Listed, showModel } from './client.ts';
import { isPartOfTaught, taughtTagAmong } from './tags.ts';

/** A larger model is slow on most machines. */
const QUICK_BILLIONS = 9;
/** Some of these can complete text, and still cannot follow a request. */
const NO_CHAT_MODEL = /embed|bert|minilm|\bbge|rerank|guard|[:-]base\b/i;

export function cloudHost(name: string, listed?: Listed): string | undefined {
  return listed?.remote_host?.replace(/^\w+:\/\/|:443$/g, '') ?? (/[:-]cloud$/i.test(name) ? 'ollama.com' : undefined);
}

export function billionsOf(name: string, listed?: Listed): number | undefined {
  return billionsIn(listed?.details?.parameter_size ?? '') ?? (listed ? undefined : billionsIn(name));
}

/** Models that embed, draw or decide lack this capability. */
export const canChat = (capabilities: string[] | undefined): boolean =>
  !capabilities?.length || capabilities.includes('completion');

export function localChatModels(models: Listed[]): Listed[] {
  return models.filter(
    (model) =>
      !cloudHost(model.name, model) &&
      !isPartOfTaught(model.name) &&
      canChat(model.capabilities) &&
      !NO_CHAT_MODEL.test(`${model.name} ${model.details?.family}`),
  );
}

function score(model: Listed): number {
  const billions = billionsOf(model.name, model) ?? 3;
  return billions > QUICK_BILLIONS ? -billions : billions * (/code/i.test(model.name) ? 1.5 : 1);
}

/** Drift's own, or else the largest local chat model that still answers quickly. */
export async function pickModel(
  server: Server,
  models: Listed[],
): Promise<{ name: string; because?: string | undefined } | undefined> {
  const reason = (text: string): string | undefined => (models.length > 1 ? text : undefined);
  const own = taughtTagAmong(models) ? TAUGHT_MODEL : findModel(models, CODER_MODEL.name);
  if (own) return { name: own.name, because: reason("it is a quick model that suits Drift's job") };
  for (const { name, capabilities } of localChatModels(models).sort((a, b) => score(b) - score(a)))
    if (canChat(capabilities ?? (await showModel(server, name))?.capabilities))
      return {
        name,
        because: reason(`of your ${models.length} models it is the largest local one that should answer quickly`),
      };
  return undefined;
}
