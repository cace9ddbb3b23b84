// Models of a few hundred kilobytes with made-up weights. Real engines load them at once.
import { writeFileSync } from 'node:fs';
import { encodeMetadata, F16, F32, ggufHeader, padding, Q4_0, Q8_0 } from '../../src/model/embedded/gguf.ts';
import { chance } from './chance.ts';

const [WIDTH, RANK] = [64, 6];
const isPrintable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
const ALL = Array.from({ length: 256 }, (_, byte) => byte);
const BYTES = ALL.map((byte) =>
  String.fromCharCode(isPrintable(byte) ? byte : 256 + ALL.filter((other) => !isPrintable(other)).indexOf(byte)),
);
const MERGES = ['Ġ .', 'Ġ. .', 'Ġ !'];
const SPECIAL = ['<|im_start|>', '<|im_end|>'];
const ORDINARY = [...BYTES, ...MERGES.map((pair) => pair.replace(' ', ''))];

/** Each tensor is its name, its shape, its encoding, and the value for a row and a column. */
function write(path, metadata, tensors) {
  const infos = tensors.map(([name, shape, encoding]) => ({ name, shape, encoding }));
  const data = tensors.flatMap(([, shape, encoding, value]) => {
    const [columns, rows = 1] = shape.toReversed();
    const bytes = encoding.encode(
      Float32Array.from({ length: rows * columns }, (_, at) => value(Math.floor(at / columns), at % columns)),
    );
    return [bytes, padding(bytes.length)];
  });
  writeFileSync(path, Buffer.concat([ggufHeader(encodeMetadata(metadata), infos), ...data]));
}

/**
 * A model that answers every prompt with these tokens, each of which may occur once. The embedding of each token
 * points at the next, and the layers add next to nothing. It has SmolLM3's way of splitting text.
 */
export function writeTinyModel(path, reply: string[]) {
  const { below } = chance(1);
  const noise = () => (below(2001) / 1000 - 1) / 50;
  const pieces = reply.map((text) => [...Buffer.from(text)].map((byte) => BYTES[byte]).join(''));
  const tokens = [...new Set([...ORDINARY, ...pieces]), ...SPECIAL];
  const ids = [...pieces.map((piece) => tokens.indexOf(piece)), tokens.length - 1];
  const layer = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const metadata = {
    'general.architecture': 'llama',
    'general.file_type': { uint: Q4_0.id },
    'llama.block_count': { uint: 1 },
    'llama.context_length': { uint: 8192 },
    'llama.embedding_length': { uint: WIDTH },
    'llama.feed_forward_length': { uint: WIDTH },
    'llama.attention.head_count': { uint: 1 },
    'llama.attention.layer_norm_rms_epsilon': { float: 1e-5 },
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'smaug-bpe',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': Int32Array.from(tokens, (token) => (SPECIAL.includes(token) ? 3 : 1)),
    'tokenizer.ggml.merges': MERGES,
    'tokenizer.ggml.bos_token_id': { uint: tokens.length - 2 },
    'tokenizer.ggml.eos_token_id': { uint: tokens.length - 1 },
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.chat_template':
      "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}{{ '<|im_start|>assistant\\n' if add_generation_prompt else '' }}",
  };
  write(path, metadata, [
    ['token_embd.weight', [tokens.length, WIDTH], F32, (id, at) => Number(at === ids.slice(0, -1).indexOf(id) + 1)],
    ['output.weight', [tokens.length, WIDTH], F32, (id, at) => (ids[at] === id ? 4 : 0)],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [`${name}.weight`, [WIDTH], F32, () => 1]),
    ...layer.map((name) => [`blk.0.${name}.weight`, [WIDTH, WIDTH], Q4_0, noise]),
  ]);
}

/** An adapter for that model, in the form that tuning/adapter.py writes. Its changes are smaller than a four-bit step. */
export function writeTinyAdapter(path) {
  const { below } = chance(2);
  const noise = () => (below(2001) / 1000 - 1) / 100;
  write(path, { 'general.architecture': 'llama', 'adapter.lora.alpha': { float: 2 * RANK } }, [
    ['blk.0.ffn_up.weight.lora_a', [RANK, WIDTH], Q8_0, noise],
    ['blk.0.ffn_up.weight.lora_b', [WIDTH, RANK], F16, noise],
  ]);
}
