// Turns the BF16 safetensors of a model of Llama's kind into GGUF as they stream in, a few rows at a time.
// Ollama's own import cannot stand in for this: it sets the wrong pre-tokenizer, and text is then split wrongly.
import { DriftError } from '../../core/errors.ts';
import {
  encodeMetadata,
  F32,
  ggufHeader,
  type Metadata,
  padding,
  Q4_0,
  Q8_0,
  type TensorInfo,
  tensorBytes,
} from './gguf.ts';

export interface ModelDescription {
  title: string;
  preTokenizer: string;
  config: Record<string, number | string>;
  tokenizer: {
    model: { vocab: Record<string, number>; merges: (string | string[])[] };
    added_tokens: { id: number; content: string; special: boolean }[];
  };
  chatTemplate: string;
}

const TENSOR_NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};
const TOKEN_TYPE = { normal: 1, special: 3, added: 4 } as const;

function metadataOf(
  { title, preTokenizer, config, tokenizer, chatTemplate }: ModelDescription,
  headSize: number,
): Metadata {
  const uint = (key: string): { uint: number } => ({ uint: Number(config[key]) });
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  for (const { id, content } of tokenizer.added_tokens) tokens[id] = content;
  const kind = String(config.model_type);
  const types = new Int32Array(tokens.length).fill(TOKEN_TYPE.normal);
  for (const { id, special } of tokenizer.added_tokens) types[id] = special ? TOKEN_TYPE.special : TOKEN_TYPE.added;
  return {
    'general.architecture': kind,
    'general.name': title,
    'general.file_type': { uint: Q4_0.id },
    'general.quantization_version': { uint: 2 },
    [`${kind}.block_count`]: uint('num_hidden_layers'),
    [`${kind}.context_length`]: uint('max_position_embeddings'),
    [`${kind}.embedding_length`]: uint('hidden_size'),
    [`${kind}.feed_forward_length`]: uint('intermediate_size'),
    [`${kind}.vocab_size`]: uint('vocab_size'),
    [`${kind}.attention.head_count`]: uint('num_attention_heads'),
    [`${kind}.attention.head_count_kv`]: uint('num_key_value_heads'),
    [`${kind}.attention.layer_norm_rms_epsilon`]: { float: Number(config.rms_norm_eps) },
    [`${kind}.rope.freq_base`]: { float: Number(config.rope_theta) },
    [`${kind}.rope.dimension_count`]: { uint: headSize },
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': preTokenizer,
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.merges': tokenizer.model.merges.map((merge) => [merge].flat().join(' ')),
    'tokenizer.ggml.bos_token_id': uint('bos_token_id'),
    'tokenizer.ggml.eos_token_id': uint('eos_token_id'),
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.chat_template': chatTemplate,
  };
}

/** The tensors of a safetensors header, in the order of their data. */
function tensorsIn(header: string): TensorInfo[] {
  const { __metadata__, ...stored } = JSON.parse(header);
  return Object.entries<{ dtype: string; shape: number[]; data_offsets: [number, number] }>(stored)
    .sort(([, a], [, b]) => a.data_offsets[0] - b.data_offsets[0])
    .map(([source, { dtype, shape }]) => {
      const [, layer, part = ''] = /^model\.(?:layers\.(\d+)\.)?(?:\w+\.)?(\w+)\.weight$/.exec(source) ?? [];
      const name = TENSOR_NAMES[part];
      if (!name || dtype !== 'BF16') throw damaged(`it has the tensor ${source} as ${dtype}`);
      const encoding = shape.length === 1 ? F32 : name === 'token_embd' ? Q8_0 : Q4_0;
      return { name: `${layer === undefined ? '' : `blk.${layer}.`}${name}.weight`, shape, encoding };
    });
}

function damaged(cause: string): DriftError {
  return new DriftError(`The download is not the expected model: ${cause}.`, 'Try again, or check HF_ENDPOINT.');
}

function exactReader(source: AsyncIterator<Buffer>): (length: number) => Promise<Buffer<ArrayBuffer>> {
  let rest: Buffer = Buffer.alloc(0);
  return async (length) => {
    const out = Buffer.allocUnsafeSlow(length);
    for (let filled = 0; filled < length; ) {
      if (rest.length === 0) {
        const next = await source.next();
        if (next.done) throw damaged('it ends early');
        rest = next.value;
      }
      const copied = rest.copy(out, filled);
      rest = rest.subarray(copied);
      filled += copied;
    }
    return out;
  };
}

/** llama.cpp pairs neighbouring rows for its rotary embedding, where the source pairs the two halves of a head. */
function widen(bf16: Uint16Array, columns: number, interleave: boolean): Float32Array {
  const rows = bf16.length / columns;
  const bits = new Uint32Array(bf16.length);
  for (let row = 0; row < rows; row++) {
    const from = (interleave ? (row >> 1) + ((row & 1) * rows) / 2 : row) * columns;
    for (let i = 0; i < columns; i++) bits[row * columns + i] = (bf16[from + i] as number) << 16;
  }
  return new Float32Array(bits.buffer);
}

export async function* toGguf(shards: AsyncIterator<Buffer>[], model: ModelDescription): AsyncGenerator<Uint8Array> {
  const headSize = Number(model.config.hidden_size) / Number(model.config.num_attention_heads);
  const opened = await Promise.all(
    shards.map(async (source) => {
      const read = exactReader(source);
      const headerLength = Number((await read(8)).readBigUInt64LE());
      if (headerLength > 10_000_000) throw damaged('it does not start like safetensors');
      return { source, read, tensors: tensorsIn((await read(headerLength)).toString()) };
    }),
  );
  yield ggufHeader(
    encodeMetadata(metadataOf(model, headSize)),
    opened.flatMap(({ tensors }) => tensors),
  );
  for (const { source, read, tensors } of opened) {
    for (const tensor of tensors) {
      const [columns = 0, rows = 1] = tensor.shape.toReversed();
      for (let row = 0; row < rows; row += headSize) {
        const head = await read(Math.min(headSize, rows - row) * columns * 2);
        yield tensor.encoding.encode(widen(new Uint16Array(head.buffer), columns, /attn_[qk]\./.test(tensor.name)));
      }
      yield padding(tensorBytes(tensor));
    }
    // Reading on to the end is what makes the source compare its checksum.
    if (!(await source.next()).done) throw damaged('it goes on after its last tensor');
  }
}
