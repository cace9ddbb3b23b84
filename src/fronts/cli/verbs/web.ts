import { spawn } from 'node:child_process';
import { usageError } from '../../../core/errors.ts';
import { unattended } from '../../../workflow/unattended.ts';
import { serve } from '../../web/server.ts';
import { openSession, settingFlags, wholeNumber } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

const HIGHEST_PORT = 65_535;

export const web: VerbHandler = async (_operands, flags) => {
  const port = wholeNumber(flags.port, '--port', 0) ?? 0;
  if (port > HIGHEST_PORT) throw usageError(`--port takes a number up to ${HIGHEST_PORT}, not ${port}.`);
  const session = await openSession(flags);
  const { notice } = session.front;
  const { address, ended } = await serve(unattended(session, notice), settingFlags(flags), port);
  process.stdout.write(`${address}\n`);
  notice('This address signs in one browser, once. Ctrl+C stops the page.');
  if (flags.open) {
    const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
    spawn(opener, [address], { detached: true, stdio: 'ignore' })
      .on('error', () => notice(`There is no ${opener} here, so open the address yourself.`))
      .unref();
  }
  if ((await ended) === 'idle')
    notice(
      `The page was idle for ${session.settings.web_idle_minutes} minutes, so Drift stopped. The setting web_idle_minutes changes that.`,
    );
  return 0;
};
