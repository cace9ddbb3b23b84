// The models that Drift can download, pinned to a revision and to checksums.

export interface HubFile {
  repository: string;
  revision: string;
  name: string;
  bytes: number;
  sha256: string;
}

export interface CatalogModel {
  /** Also its tag in Ollama, if that has it. Drift builds the taught model there. */
  name: string;
  title: string;
  /** Its name in Drift's models folder. */
  file: string;
  bytesOnDisk: number;
  weights: [HubFile, ...HubFile[]];
  /** Present when the weights are safetensors, which are converted as they arrive. */
  conversion?: { config: HubFile; tokenizer: HubFile; template: HubFile | string; preTokenizer: string };
  /** Its size in Ollama's library, if Drift offers to pull it from there. */
  ollamaBytes?: number;
  /** It was trained to call tools. */
  callsTools?: boolean;
  /** Ollama's library has no model of this name. */
  isOnlyEmbedded?: boolean;
}

export const downloadBytes = ({ weights }: CatalogModel): number => weights.reduce((sum, { bytes }) => sum + bytes, 0);

const filesOf =
  (repository: string, revision: string) =>
  (name: string, bytes: number, sha256: string): HubFile => ({ repository, revision, name, bytes, sha256 });

export const CODER_MODEL: CatalogModel = {
  name: 'qwen2.5-coder:1.5b',
  title: 'Qwen2.5-Coder-1.5B',
  file: 'qwen2.5-coder-1.5b-instruct-q4_k_m.gguf',
  bytesOnDisk: 1_117_320_768,
  ollamaBytes: 986_000_000,
  weights: [
    {
      repository: 'Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF',
      revision: 'f86cb2c1fa58255f8052cc32aeede1b7482d4361',
      name: 'qwen2.5-coder-1.5b-instruct-q4_k_m.gguf',
      bytes: 1_117_320_768,
      sha256: 'cc324af070c2ecbfd324a30884d2f951a7ff756aba85cb811a6ec436933bb046',
    },
  ],
};

const smolFile = filesOf('HuggingFaceTB/SmolLM2-1.7B-Instruct', '31b70e2e869a7173562077fd711b654946d38674');

const BASE_MODEL: CatalogModel = {
  name: 'smollm2:1.7b',
  title: 'SmolLM2-1.7B',
  file: 'smollm2-1.7b-instruct-q4_0.gguf',
  bytesOnDisk: 1_015_000_000,
  weights: [
    smolFile('model.safetensors', 3_422_777_952, 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8'),
  ],
  conversion: {
    config: smolFile('config.json', 908, '994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea'),
    tokenizer: smolFile(
      'tokenizer.json',
      2_104_556,
      '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
    ),
    template: smolFile(
      'tokenizer_config.json',
      3764,
      '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df',
    ),
    preTokenizer: 'smollm',
  },
};

/** The base model's file, with the adapter that comes in Drift's package. */
export const TAUGHT_MODEL: CatalogModel = { ...BASE_MODEL, name: 'drift:1.7b' };

export const STRONGER_MODEL: CatalogModel = {
  name: 'qwen3:4b-instruct-2507-q4_K_M',
  title: 'Qwen3-4B-Instruct',
  file: 'qwen3-4b-instruct-2507-q4_k_m.gguf',
  bytesOnDisk: 2_497_281_120,
  ollamaBytes: 2_500_000_000,
  callsTools: true,
  weights: [
    {
      repository: 'unsloth/Qwen3-4B-Instruct-2507-GGUF',
      revision: 'a06e946bb6b655725eafa393f4a9745d460374c9',
      name: 'Qwen3-4B-Instruct-2507-Q4_K_M.gguf',
      bytes: 2_497_281_120,
      sha256: '3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597',
    },
  ],
};

/** The model's own template thinks first, which takes a CPU minutes, and it leaves the system message open. */
const WITHOUT_THINKING = [
  '{% for message in messages %}<|im_start|>{{ message.role }}\n',
  "{{ '## Metadata\\n\\nReasoning Mode: /no_think\\n\\n## Custom Instructions\\n\\n' if message.role == 'system' else '' }}",
  "{{ '<think>\\n\\n</think>\\n' if message.role == 'assistant' else '' }}{{ message.content }}<|im_end|>\n{% endfor %}",
  "{{ '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' if add_generation_prompt else '' }}",
].join('');

const smol3File = filesOf('HuggingFaceTB/SmolLM3-3B', 'fcdab600285a1a9288ed2b08a38e2499bb9cca79');

export const SMALL_AGENT_MODEL: CatalogModel = {
  name: 'smollm3:3b',
  title: 'SmolLM3-3B',
  file: 'smollm3-3b-q4_0.gguf',
  bytesOnDisk: 1_870_000_000,
  callsTools: true,
  isOnlyEmbedded: true,
  weights: [
    smol3File(
      'model-00001-of-00002.safetensors',
      4_966_315_264,
      'e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd',
    ),
    smol3File(
      'model-00002-of-00002.safetensors',
      1_183_919_744,
      '6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43',
    ),
  ],
  conversion: {
    config: smol3File('config.json', 1915, 'c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1'),
    tokenizer: smol3File(
      'tokenizer.json',
      17_208_819,
      '7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005',
    ),
    template: WITHOUT_THINKING,
    preTokenizer: 'smaug-bpe',
  },
};

/** The embedded engine's default, and the one that it offers if the hub refuses that. */
export const [DEFAULT_MODEL, FALLBACK_MODEL] = [TAUGHT_MODEL, CODER_MODEL];

export const CATALOG: readonly CatalogModel[] = [
  TAUGHT_MODEL,
  CODER_MODEL,
  BASE_MODEL,
  SMALL_AGENT_MODEL,
  STRONGER_MODEL,
];

export function catalogModel(name: string): CatalogModel | undefined {
  return CATALOG.find((model) => model.name.toLowerCase() === name.toLowerCase());
}
