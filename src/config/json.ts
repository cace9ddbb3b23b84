import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { DriftError } from '../core/errors.ts';
import { isObject } from './json-text.ts';

/** A settings file as people write them, with comments and trailing commas. An empty one is an empty object. */
export function parseJsonObject(
  source: string,
  path: string,
  example: string = '{"key": "value"}',
): Record<string, unknown> {
  const errors: ParseError[] = [];
  const config: unknown = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [fault] = errors;
  if (fault) {
    const line = source.slice(0, fault.offset).split('\n').length;
    const cause = printParseErrorCode(fault.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new DriftError(
      `${path} is not valid JSON: ${cause} on line ${line}.`,
      'Correct that line; the file was left as it is.',
    );
  }
  if (!isObject(config)) {
    throw new DriftError(`${path} must hold one object.`, `Write it like ${example}.`);
  }
  return config;
}
