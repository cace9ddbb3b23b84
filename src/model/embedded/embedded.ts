// The engine that Drift installs and runs itself.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { expandHome } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { billionsIn, type ChatRequest, CONTEXT_TOKENS, type Model, type Reply, type SetupDialog } from '../model.ts';
import type { Library, NamedProfile, Provider } from '../providers/provider.ts';
import { CATALOG, type CatalogModel, catalogModel, DEFAULT_MODEL, TAUGHT_MODEL } from '../selection/catalog.ts';
import { ModelError, type Server } from '../transport/failures.ts';
import { engineFolder, modelPath } from './layout.ts';

/** At the usual four-bit quantisation. */
const BYTES_PER_BILLION = 600_000_000;
/** Tools and their results need more room than a command does. */
const AGENT_TOKENS = 12_288;

async function chat(name: string, file: string, settings: Settings, request: ChatRequest): Promise<Reply> {
  const { helperLog, helperSocket } = await import('./helper-process.ts');
  const { streamChat } = await import('../providers/openai/chat-completions.ts');
  const ask = async (): Promise<Reply> => {
    const mend = `Try again; its log is ${helperLog()}.`;
    const server: Server = {
      label: 'the embedded engine',
      url: 'http://localhost/v1',
      socketPath: await helperSocket(file, settings.keep_warm_minutes),
      local: true,
      isTransient: () => false,
      headers: {},
      secrets: [],
      hintForUnreachable: mend,
      hintForMissing: mend,
    };
    return streamChat(server, name, request, {
      stable_messages: request.stableMessages,
      with_adapter: request.asTaught,
      window: request.window,
    });
  };
  // The helper may crash, or leave for idleness, just as it is asked.
  return ask().catch((error: unknown) => {
    if (error instanceof ModelError && error.kind === 'unreachable') return ask();
    throw error;
  });
}

/** The model is a catalog name or the path of a GGUF file. With none, it is one that is here, or else the default. */
async function open(profile: NamedProfile, settings: Settings, dialog: SetupDialog): Promise<Model> {
  const wanted = profile.model || profile.pickedBefore || '';
  let known = wanted ? catalogModel(wanted) : (CATALOG.find((model) => existsSync(modelPath(model))) ?? DEFAULT_MODEL);
  const fileOf = (): string => (known ? modelPath(known) : expandHome(wanted));
  if (!known && !statSync(fileOf(), { throwIfNoEntry: false })?.isFile()) {
    throw new ModelError(
      'missing',
      `The embedded engine has no model "${wanted}", and there is no such file.`,
      `Set DRIFT_MODEL to ${CATALOG.map(({ name }) => name).join(', ')} or the path of a GGUF file.`,
    );
  }
  if (!existsSync(engineFolder()) || !existsSync(fileOf())) {
    known = await (await import('./install.ts')).install(known, !wanted, dialog);
  }
  const file = fileOf();
  return {
    provider: 'embedded',
    name: known?.name ?? basename(file),
    billions: billionsIn(basename(file)) ?? statSync(file).size / BYTES_PER_BILLION,
    isTaught: known === TAUGHT_MODEL,
    continues: true,
    neverReasons: true,
    abilities: async () => ({ tools: false, thinks: false, window: known?.callsTools ? AGENT_TOKENS : CONTEXT_TOKENS }),
    chat: (request) => chat(known?.name ?? file, file, settings, request),
  };
}

const library: Library = {
  accelerators: ['apple'],
  list: async () =>
    CATALOG.map((model) => ({ name: model.name, bytes: model.bytesOnDisk, installed: existsSync(modelPath(model)) })),
  canPull: (name) => catalogModel(name) !== undefined,
  async pull(name, _profile, _settings, dialog) {
    await (await import('./install.ts')).install(catalogModel(name), false, dialog);
  },
  remove: async (name) => rmSync(modelPath(catalogModel(name) as CatalogModel)),
  sharersOf: (name) =>
    CATALOG.filter((other) => other.file === catalogModel(name)?.file && other.name !== name).map(({ name }) => name),
};

export const embedded: Provider = {
  title: 'on the embedded engine',
  templates: {},
  destination: () => undefined,
  owns: (model) => /\.gguf$/i.test(model) || catalogModel(model)?.isOnlyEmbedded === true,
  detect: async () => true,
  open,
  library,
};
