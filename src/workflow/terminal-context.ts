import { pointsBack } from '../context/back-references.ts';
import type { Model } from '../model/model.ts';
import type { Session } from './front.ts';

/** What this model may be told of the terminal for this request. It is empty unless the request points at it. */
export async function terminalFor(
  request: string,
  model: Model,
  { terminal, settings, front }: Session,
): Promise<string> {
  if (!terminal || !settings.memory || !pointsBack(request)) return '';
  const sharesOutput = !model.remoteHost || settings.share_output;
  const text = await terminal.transcript(sharesOutput);
  if (text && !sharesOutput && process.env.TMUX_PANE)
    front.notice(
      `Your last commands go to ${model.remoteHost}, but not their output. The setting share_output allows that.`,
    );
  for (const line of text ? text.split('\n') : []) front.detail(`Sent from the terminal: ${line}`);
  return text;
}
