import type { Redirection } from 'unbash';
import { hasTrait, SHELL } from '../../programs/facts.ts';
import type { Call } from '../calls/call.ts';
import type { FileEffect } from '../effects.ts';
import { isRereadable } from '../files/locate.ts';
import type { Expander } from './expand.ts';
import { commandLine } from './quote.ts';
import { concat, literal, type Stream, taintOf, type Value } from './value.ts';

/** What a command's redirections come to, worked out before it runs. */
export interface Redirections {
  stdin: Stream;
  outputs: { target: Value; truncates: boolean; takesStdout: boolean }[];
  /** Whether any of them is a network connection, through bash's /dev/tcp. */
  connects: boolean;
}

/** `call` stands for the shell, which opens the files. */
export function redirectionsOf(redirects: readonly Redirection[], call: Call, expander: Expander): Redirections {
  const redirections: Redirections = { stdin: call.stdin, outputs: [], connects: false };
  const feed = (text: Value): void => {
    redirections.stdin = { text, ...taintOf([text]) };
  };
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') {
      feed(redirect.body.parts ? expander.quoted(redirect.body.parts) : literal(redirect.body.text));
      continue;
    }
    if (!redirect.target) continue;
    if (redirect.type === 'HereString') {
      feed(concat([expander.single(redirect.target), literal('\n')]));
      continue;
    }
    const { operator, descriptor } = redirect;
    for (const target of expander.fields(redirect.target)) {
      if (operator.endsWith('&') && /^(\d+-?|-)$/.test(target.text)) continue;
      if (/^\/dev\/(tcp|udp)\//.test(target.text)) redirections.connects = true;
      else if (operator === '<' || operator === '<&') {
        const [file] = call.files('read', target);
        const path = file?.glob === undefined && !file?.elsewhere && file?.path;
        const rerun = path && isRereadable(path) ? { command: commandLine(['cat', path]), sources: [path] } : undefined;
        redirections.stdin = { ...taintOf([call.output, target]), rerun };
      } else {
        const takesStdout =
          descriptor === undefined || (descriptor.type === 'FileDescriptor' && descriptor.value === 1);
        redirections.outputs.push({ target, truncates: !operator.endsWith('>>') && operator !== '<>', takesStdout });
      }
    }
  }
  return redirections;
}

function contentAfter(
  path: string | undefined,
  { rerun }: Stream,
  truncates: boolean,
  { collector }: Call,
): string | undefined {
  if (
    !path ||
    !rerun ||
    !isRereadable(path) ||
    rerun.sources.includes(path) ||
    collector.mayHaveChanged([path, ...rerun.sources])
  )
    return undefined;
  return truncates ? rerun.command : `${commandLine(['cat', path])}; ${rerun.command}`;
}

/** Records where the output went, and returns what is left on standard output. */
export function redirectOutput(redirections: Redirections, output: Stream, call: Call): Stream {
  call.output = taintOf([output]);
  if (redirections.connects) {
    call.sends([], [output]);
    call.changes('network', 'opens a raw network connection');
  }
  for (const { target, truncates, takesStdout } of redirections.outputs) {
    const becomes = takesStdout ? contentAfter(call.pathOf(target), output, truncates, call) : undefined;
    const [file] = call.files(truncates ? 'write' : 'edit', target, { becomes });
    if (file && truncates && takesStdout && output.text?.text.trim() === '') {
      call.hazard('empties-file', 'files', file.shown);
    }
  }
  if (redirections.connects) return { download: true };
  return redirections.outputs.some(({ takesStdout }) => takesStdout) ? { text: literal('') } : output;
}

/** In one pipeline, a file that is both read and truncated is empty before it is read. */
export function clobberedInput(files: readonly FileEffect[]): FileEffect | undefined {
  const key = (file: FileEffect): string => (file.glob === undefined && file.path) || file.shown;
  const truncated = files.filter(
    (file) => file.action === 'write' && (file.program === SHELL || hasTrait(file.program, 'opens-first')),
  );
  if (truncated.length === 0) return undefined;
  const read = new Set(files.filter((file) => file.action === 'read').map(key));
  return truncated.find((file) => read.has(key(file)));
}
