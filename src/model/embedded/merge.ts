// Adds a low-rank adapter to a model's weights, for an engine that takes no adapters.
// The adapter was trained on the four-bit weights, and most of its changes are smaller than their step. So the sum
// starts from those weights, and is kept in eight bits: rounded to four again, it would be the base model.
import { createWriteStream } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { DriftError } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import type { Progress } from '../../core/reporter.ts';
import { ggufHeader, padding, Q8_0, type TensorInfo, tensorBytes } from './gguf.ts';
import { type GgufFile, readGguf } from './gguf-reader.ts';
import { requireDisk } from './preflight.ts';

/** Adds to `row` the rows of `down`, each times its factor. Taking four at once makes that three times as quick. */
function addRows(row: Float32Array, down: Float32Array, factors: Float32Array): void {
  const { length } = row;
  for (let first = 0; first < factors.length; first += 4) {
    const [f = 0, g = 0, h = 0, k = 0] = factors.subarray(first, first + 4);
    const rowAt = (offset: number): Float32Array =>
      down.subarray(Math.min(first + offset, factors.length - 1) * length);
    const [a, b, c, d] = [rowAt(0), rowAt(1), rowAt(2), rowAt(3)];
    for (let i = 0; i < length; i++)
      (row[i] as number) += f * (a[i] as number) + g * (b[i] as number) + h * (c[i] as number) + k * (d[i] as number);
  }
}

function mergedData(tensor: TensorInfo, data: Buffer, adapter: GgufFile): Buffer {
  const [rows = 0, columns = 0] = tensor.shape;
  const [a, b] = ['a', 'b'].map((part) => adapter.tensors.find(({ name }) => name === `${tensor.name}.lora_${part}`));
  const [rank = 0] = a?.shape ?? [];
  if (!a || !b || `${a.shape} ${b.shape}` !== `${rank},${columns} ${rows},${rank}`)
    throw new DriftError(
      `The adapter does not fit the model's ${tensor.name}.`,
      'Remove the model, and pull it again.',
    );
  const scale = (adapter.floats.get('adapter.lora.alpha') ?? rank) / rank;
  const down = a.encoding.decode(adapter.dataOf(a));
  const up = b.encoding.decode(adapter.dataOf(b)).map((value) => value * scale);
  const rowBytes = tensor.encoding.bytes(columns);
  return Buffer.concat(
    Array.from({ length: rows }, (_, index) => {
      const row = tensor.encoding.decode(data.subarray(index * rowBytes, (index + 1) * rowBytes));
      addRows(row, down, up.subarray(index * rank, (index + 1) * rank));
      return Q8_0.encode(row);
    }),
  );
}

export async function mergeAdapter(
  paths: { base: string; adapter: string; merged: string },
  showProgress: (totalBytes: number) => Progress,
): Promise<void> {
  const [base, adapter] = [readGguf(paths.base), readGguf(paths.adapter)];
  const isAdapted = (tensor: TensorInfo): boolean => adapter.tensors.some(({ name }) => name.startsWith(tensor.name));
  const tensors = base.tensors.map((tensor) => (isAdapted(tensor) ? { ...tensor, encoding: Q8_0 } : tensor));
  const totalBytes = tensors.reduce((sum, tensor) => sum + tensorBytes(tensor), 0);
  makePrivateFolder(dirname(paths.merged));
  requireDisk(dirname(paths.merged), totalBytes);
  const bar = showProgress(totalBytes);
  function* parts(): Generator<Buffer> {
    yield ggufHeader(base.metadata, tensors);
    let done = 0;
    for (const tensor of base.tensors) {
      const data = isAdapted(tensor) ? mergedData(tensor, base.dataOf(tensor), adapter) : base.dataOf(tensor);
      yield* [data, padding(data.length)];
      done += data.length;
      bar.update(done);
    }
  }
  await pipeline(parts, createWriteStream(paths.merged, { mode: 0o600 })).finally(bar.end);
}
