// A shell that is started to run some code, which is followed like any other.

import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { mayLaunch } from '../calls/guess.ts';
import { fork } from '../shell/state.ts';
import { unknown } from '../shell/value.ts';
import type { ShellName } from '../world.ts';

export function shell(call: Call, given: Given, [dialect = 'bash']: string[]): void {
  const [first, ...rest] = given.operands;
  const state = fork(call.shell, {
    dialect: dialect as ShellName,
    aliases: new Map(),
    unusualExpansion: given.has('-O'),
  });
  if (given.has('-c')) {
    call.settle(rest);
    state.variables.set('0', rest.slice(0, 1));
    state.variables.set('@', rest.slice(1));
    const codes = given.values('CODE');
    for (const code of codes.length > 0 ? codes : [unknown('its argument')]) call.script(code, { shell: state });
    return;
  }
  if (first && first.text !== '-' && first.text !== '/dev/stdin' && !given.has('-s')) {
    call.runsFile(first);
    mayLaunch(call, rest);
    return void call.opaque(`runs ${first.shown}, which Drift cannot see into`);
  }
  const piped = Object.keys(call.stdin).length > 0;
  const code = call.input;
  if (piped && !code && !call.stdin.download && !call.stdin.rerun) call.hazard('unseen-code', 'system');
  if (!piped) call.opaque('starts a shell, and Drift cannot know what will be typed there');
  else call.script(code ?? unknown('what is piped to it', call.stdin), { shell: state, stdin: {} });
}
