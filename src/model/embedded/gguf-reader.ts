// Reads the GGUF files that Drift itself makes: a converted model, and the adapter.
import { readSync } from 'node:fs';
import { DriftError } from '../../core/errors.ts';
import { withFile } from '../../core/files.ts';
import { ALIGNMENT, type EncodedMetadata, F16, F32, Q4_0, Q8_0, type TensorInfo, TYPE, tensorBytes } from './gguf.ts';

export interface GgufFile {
  metadata: EncodedMetadata;
  floats: Map<string, number>;
  tensors: TensorInfo[];
  dataOf(tensor: TensorInfo): Buffer;
}

const LONGEST_HEADER_BYTES = 16_000_000;
/** The bytes of each type of value, by its number. Strings and arrays have no one size. */
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8];

function bytesAt(path: string, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(
    0,
    withFile(path, 'r', (file) => readSync(file, bytes, 0, length, position)),
  );
}

export function readGguf(path: string): GgufFile {
  const damaged = (): DriftError =>
    new DriftError(`${path} is damaged, or is not the file that Drift made.`, 'Remove it, and try again.');
  const header = bytesAt(path, 0, LONGEST_HEADER_BYTES);
  let at = 0;
  const take = (length: number): Buffer => {
    at += length;
    if (at > header.length) throw damaged();
    return header.subarray(at - length, at);
  };
  const uint32 = (): number => take(4).readUInt32LE();
  const uint64 = (): number => Number(take(8).readBigUInt64LE());
  const string = (): string => take(uint64()).toString();
  const skipValue = (type: number): void => {
    if (type !== TYPE.array) return void take(type === TYPE.string ? uint64() : VALUE_BYTES[type] || Infinity);
    const itemType = uint32();
    for (let left = uint64(); left > 0; left--) skipValue(itemType);
  };

  if (take(4).toString() !== 'GGUF' || uint32() !== 3) throw damaged();
  const [tensorCount, count, metadataStart] = [uint64(), uint64(), at];
  const floats = new Map<string, number>();
  for (let left = count; left > 0; left--) {
    const [key, type] = [string(), uint32()];
    if (type === TYPE.float32) floats.set(key, take(4).readFloatLE());
    else skipValue(type);
  }
  const metadata = { count, bytes: header.subarray(metadataStart, at) };
  const offsets = new Map<TensorInfo, number>();
  for (let left = tensorCount; left > 0; left--) {
    const [name, shape, id] = [string(), Array.from({ length: uint32() }, uint64).reverse(), uint32()];
    const encoding = [F32, F16, Q4_0, Q8_0].find((known) => known.id === id);
    if (!encoding) throw damaged();
    offsets.set({ name, shape, encoding }, uint64());
  }
  const dataStart = Math.ceil(at / ALIGNMENT) * ALIGNMENT;
  const dataOf = (tensor: TensorInfo): Buffer => {
    const data = bytesAt(path, dataStart + (offsets.get(tensor) ?? 0), tensorBytes(tensor));
    if (data.length < tensorBytes(tensor)) throw damaged();
    return data;
  };
  return { metadata, floats, tensors: [...offsets.keys()], dataOf };
}
