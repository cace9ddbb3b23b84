import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, renameSync, rmSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { DriftError } from '../../core/errors.ts';
import type { HubFile } from '../selection/catalog.ts';
import { networkCause } from '../transport/failures.ts';
import { getFollowingRedirects, statusOf } from '../transport/http.ts';

/** The hub, or a mirror of it, answered and said no. */
export class HubRefusal extends DriftError {}

class ChecksumMismatch extends DriftError {}

const SILENCE_MS = 120_000;
const ATTEMPTS_WITHOUT_PROGRESS = 3;
const OTHER_WAYS = 'HF_ENDPOINT names a mirror, HTTPS_PROXY a proxy, and DRIFT_MODEL a GGUF file of your own.';

const hubUrl = (): string => (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');

async function* rangeFrom(file: HubFile, start: number): AsyncGenerator<Buffer> {
  const url = `${hubUrl()}/${file.repository}/resolve/${file.revision}/${file.name}`;
  const headers: Record<string, string> = start > 0 ? { range: `bytes=${start}-` } : {};
  const response = await getFollowingRedirects(url, { headers, silenceMs: SILENCE_MS });
  const status = statusOf(response);
  if (status >= 300) {
    response.destroy();
    if (![401, 403, 404, 410, 451].includes(status)) throw new Error(`HTTP ${status}`);
    throw new HubRefusal(`${new URL(url).host} refused ${file.repository} (HTTP ${status}).`, OTHER_WAYS);
  }
  // A server that ignores the range starts again from the first byte.
  let surplus = status === 206 ? 0 : start;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if (surplus < chunk.length) yield chunk.subarray(surplus);
    surplus = Math.max(0, surplus - chunk.length);
  }
}

/**
 * The file's bytes after those that `already` gives, across broken connections.
 * It throws at the end unless the whole matches the pinned checksum.
 */
export async function* hubBytes(
  file: HubFile,
  onProgress: (bytes: number) => void = () => {},
  already: AsyncIterable<Buffer> | Buffer[] = [],
): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  let received = 0;
  const note = (chunk: Buffer): Buffer => {
    hash.update(chunk);
    received += chunk.length;
    onProgress(received);
    return chunk;
  };
  for await (const chunk of already) note(chunk);
  for (let failures = 0; received < file.bytes; ) {
    const before = received;
    try {
      for await (const chunk of rangeFrom(file, received)) yield note(chunk);
      break;
    } catch (error) {
      if (error instanceof DriftError) throw error;
      failures = received > before ? 0 : failures + 1;
      if (failures < ATTEMPTS_WITHOUT_PROGRESS) continue;
      throw new DriftError(
        `Could not download ${file.name} from ${new URL(hubUrl()).host} (${networkCause(error)}).`,
        `Run Drift again to go on. ${OTHER_WAYS}`,
      );
    }
  }
  if (hash.digest('hex') !== file.sha256) {
    throw new ChecksumMismatch(
      `${file.name} does not match the checksum that Drift expects, and was discarded.`,
      `Try again. ${OTHER_WAYS}`,
    );
  }
}

/** Resumes an earlier attempt. Only a whole, checked file ever has the name `destination`. */
export async function download(file: HubFile, destination: string, onProgress: (bytes: number) => void): Promise<void> {
  const partial = `${destination}.part`;
  const already = statSync(partial, { throwIfNoEntry: false }) ? createReadStream(partial) : [];
  try {
    await pipeline(
      hubBytes(file, onProgress, already),
      createWriteStream(partial, { flags: 'a', mode: 0o600, flush: true }),
    );
  } catch (error) {
    if (error instanceof ChecksumMismatch || statSync(partial, { throwIfNoEntry: false })?.size === 0)
      rmSync(partial, { force: true });
    throw error;
  }
  renameSync(partial, destination);
}
