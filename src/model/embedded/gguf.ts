// The parts of GGUF version 3 that Drift writes.

export type Metadata = Record<string, string | boolean | string[] | Int32Array | { uint: number } | { float: number }>;

export interface Encoding {
  id: number;
  bytes(values: number): number;
  encode(values: Float32Array): Uint8Array;
  decode(bytes: Uint8Array): Float32Array;
}

export interface TensorInfo {
  name: string;
  shape: number[];
  encoding: Encoding;
}

export const ALIGNMENT = 32;
const BLOCK = 32;
export const TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 } as const;

const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);
const uint32 = (value: number): Buffer => bytesOf(Uint32Array.of(value));
const uint64 = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (value: string): Buffer => Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);

function typedValue(value: Metadata[string]): Buffer[] {
  if (typeof value === 'string') return [uint32(TYPE.string), string(value)];
  if (typeof value === 'boolean') return [uint32(TYPE.bool), Buffer.of(Number(value))];
  if ('uint' in value) return [uint32(TYPE.uint32), uint32(value.uint)];
  if ('float' in value) return [uint32(TYPE.float32), bytesOf(Float32Array.of(value.float))];
  const [type, items] = Array.isArray(value)
    ? [TYPE.string, Buffer.concat(value.map(string))]
    : [TYPE.int32, bytesOf(value)];
  return [uint32(TYPE.array), uint32(type), uint64(value.length), items];
}

export function padding(length: number): Buffer {
  return Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
}

export function tensorBytes({ shape, encoding }: TensorInfo): number {
  return encoding.bytes(shape.reduce((product, size) => product * size));
}

/** A file's metadata, as it is stored. */
export interface EncodedMetadata {
  count: number;
  bytes: Buffer;
}

export function encodeMetadata(metadata: Metadata): EncodedMetadata {
  const entries = Object.entries(metadata);
  const parts = entries.flatMap(([key, value]) => [string(key), ...typedValue(value)]);
  return { count: entries.length, bytes: Buffer.concat(parts) };
}

/** Everything before the tensors' data, which must follow in this order, each padded. */
export function ggufHeader(metadata: EncodedMetadata, tensors: TensorInfo[]): Buffer {
  const parts = [Buffer.from('GGUF'), uint32(3), uint64(tensors.length), uint64(metadata.count), metadata.bytes];
  let offset = 0;
  for (const tensor of tensors) {
    const dimensions = tensor.shape.toReversed().map(uint64);
    parts.push(
      string(tensor.name),
      uint32(dimensions.length),
      ...dimensions,
      uint32(tensor.encoding.id),
      uint64(offset),
    );
    offset += tensorBytes(tensor) + padding(tensorBytes(tensor)).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, padding(header.length)]);
}

function writeHalfFloat(out: Uint8Array, at: number, value: number): void {
  const size = Math.abs(value);
  const exponent = Math.max(Math.floor(Math.log2(size)), -14);
  // The mantissa keeps its leading 1, which carries into the exponent; that also makes subnormals come out right.
  const bits = ((exponent + 14) << 10) + Math.round(size * 2 ** (10 - exponent));
  out[at] = bits;
  out[at + 1] = (bits >> 8) | (value < 0 ? 0x80 : 0);
}

function readHalfFloat(bytes: Uint8Array, at: number): number {
  const bits = (bytes[at] as number) | ((bytes[at + 1] as number) << 8);
  const [exponent, mantissa] = [(bits >> 10) & 31, bits & 1023];
  return (bits & 0x8000 ? -1 : 1) * (exponent ? (1024 + mantissa) * 2 ** (exponent - 25) : mantissa * 2 ** -24);
}

/** The value of largest size in a block, with its sign. */
function extreme(values: Float32Array, start: number): number {
  let high = 0;
  let low = 0;
  for (let i = start; i < start + BLOCK; i++) {
    const value = values[i] as number;
    if (value > high) high = value;
    if (value < low) low = value;
  }
  return high >= -low ? high : low;
}

export const F32: Encoding = {
  id: 0,
  bytes: (values) => values * 4,
  encode: bytesOf,
  decode: (bytes) => new Float32Array(Uint8Array.from(bytes).buffer),
};

export const F16: Encoding = {
  id: 1,
  bytes: (values) => values * 2,
  encode(values) {
    const out = new Uint8Array(this.bytes(values.length));
    for (const [index, value] of values.entries()) writeHalfFloat(out, index * 2, value);
    return out;
  },
  decode: (bytes) => Float32Array.from({ length: bytes.length / 2 }, (_, index) => readHalfFloat(bytes, index * 2)),
};

export const Q4_0: Encoding = {
  id: 2,
  bytes: (values) => (values / BLOCK) * 18,
  encode(values) {
    const out = new Uint8Array(this.bytes(values.length));
    for (let start = 0, at = 0; start < values.length; start += BLOCK, at += 18) {
      const scale = extreme(values, start) / -8;
      const inverse = scale === 0 ? 0 : 1 / scale;
      writeHalfFloat(out, at, scale);
      for (let i = 0; i < BLOCK / 2; i++) {
        const first = Math.min(15, ((values[start + i] as number) * inverse + 8.5) | 0);
        const second = Math.min(15, ((values[start + i + BLOCK / 2] as number) * inverse + 8.5) | 0);
        out[at + 2 + i] = first | (second << 4);
      }
    }
    return out;
  },
  decode(bytes) {
    const values = new Float32Array((bytes.length / 18) * BLOCK);
    for (let start = 0, at = 0; at < bytes.length; start += BLOCK, at += 18) {
      const scale = readHalfFloat(bytes, at);
      for (let i = 0; i < BLOCK / 2; i++) {
        const pair = bytes[at + 2 + i] as number;
        values[start + i] = ((pair & 15) - 8) * scale;
        values[start + i + BLOCK / 2] = ((pair >> 4) - 8) * scale;
      }
    }
    return values;
  },
};

export const Q8_0: Encoding = {
  id: 8,
  bytes: (values) => (values / BLOCK) * 34,
  encode(values) {
    const out = new Uint8Array(this.bytes(values.length));
    for (let start = 0, at = 0; start < values.length; start += BLOCK, at += 34) {
      const scale = Math.abs(extreme(values, start)) / 127;
      writeHalfFloat(out, at, scale);
      const inverse = scale === 0 ? 0 : 1 / scale;
      // Rounds as Math.round does, which takes several times as long.
      for (let i = 0; i < BLOCK; i++) out[at + 2 + i] = (((values[start + i] as number) * inverse + 128.5) | 0) - 128;
    }
    return out;
  },
  decode(bytes) {
    const values = new Float32Array((bytes.length / 34) * BLOCK);
    for (let start = 0, at = 0; at < bytes.length; start += BLOCK, at += 34) {
      const scale = readHalfFloat(bytes, at);
      for (let i = 0; i < BLOCK; i++) values[start + i] = (((bytes[at + 2 + i] as number) << 24) >> 24) * scale;
    }
    return values;
  },
};
