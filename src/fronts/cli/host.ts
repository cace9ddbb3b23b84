// `drift --host NAME …`: the Drift of another machine, through the user's own ssh, with this machine's model.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { DriftError, EXIT, usageError } from '../../core/errors.ts';
import { lend } from '../../model/proxy.ts';
import { connect } from '../../model/selection/connect.ts';
import { findProgram } from '../../runner/probe.ts';
import { openSession } from './session.ts';
import type { Flags, Invoked } from './verb-table.ts';

/**
 * sshd keeps the socket from other users unless it is set otherwise, which chmod and the token make up for.
 * The token is in no argument of a process that lasts, because `ps` shows those to all.
 */
const REMOTE_SCRIPT = [
  'socket=${DRIFT_LOAN#*:}',
  'if [ -n "$socket" ]; then chmod 600 "$socket" || exit 1; trap \'rm -f "$socket"\' EXIT; trap "exit 129" HUP TERM; trap : INT QUIT; fi',
  'PATH=$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin',
  'command -v drift >/dev/null || { echo "drift: Drift is not installed on $0. Log in there, and run ./install.sh --no-model in a clone of Drift. It needs Node 20, and no model." >&2; exit 1; }',
  'drift "$@"',
].join('; ');

/** The login shell there may be fish, which reads a backslash inside quotes. */
const forAnyShell = (word: string): string => `'${word.replace(/['\\]/g, "'\\$&'")}'`;

async function lentModel(flags: Flags, folder: string): Promise<{ options: string[]; loan: string }> {
  const { settings, front } = await openSession(flags);
  const [token, there] = [randomBytes(16).toString('hex'), `/tmp/drift-${randomBytes(12).toString('hex')}.sock`];
  await lend(await connect(settings, front), `${folder}/model`, token);
  return { options: ['-o', 'ExitOnForwardFailure=yes', '-R', `${there}:${folder}/model`], loan: `${token}:${there}` };
}

export async function onHost(
  [host = '', ...args]: readonly string[],
  parse: (argv: readonly string[]) => Invoked,
): Promise<number> {
  if (!/^[^-\s]\S*$/.test(host) || args.length === 0)
    throw usageError(
      '--host takes the name of a machine, and then what Drift is to do there.',
      'For example: drift --host web1 what fills the disk',
    );
  if (!findProgram('ssh'))
    throw new DriftError('--host needs the program ssh, which is not on your PATH.', 'Install OpenSSH.');
  const { verb, flags } = parse(args);
  const usesModel = verb.name !== 'models' && verb.flags.some((flag) => flag.flags.includes('--model'));
  // A socket's path has to be short, which that of macOS's own folder for such things is not.
  const folder = mkdtempSync('/tmp/drift-');
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const { options = [], loan = '' } = usesModel ? await lentModel(flags, folder) : {};
  const remote = ['env', `DRIFT_LOAN=${loan}`, 'sh', '-c', REMOTE_SCRIPT, host, ...args].map(forAnyShell).join(' ');
  const terminal = process.stdin.isTTY && process.stdout.isTTY ? ['-t', '-o', 'LogLevel=error'] : ['-T'];
  const ssh = spawn('ssh', [...terminal, ...options, '--', host, `exec ${remote}`], { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => ssh.kill(signal));
  const [code] = (await once(ssh, 'exit')) as [number | null];
  return ssh.killed ? EXIT.cancelled : (code ?? EXIT.failure);
}
