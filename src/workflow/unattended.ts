import { loadSettings } from '../config/settings.ts';
import { DriftError, EXIT } from '../core/errors.ts';
import type { World } from '../effects/world.ts';
import type { Front, Session } from './front.ts';

const nobody = (): Promise<never> => Promise.reject(new DriftError('There is nobody to ask.', undefined, EXIT.refused));

/** The session for a front end that has no terminal of its own to show plans on. */
export function unattended(session: Pick<Session, 'settings' | 'world'>, notice: (text: string) => void): Session {
  const front: Front = {
    interactive: false,
    notice,
    detail: () => {},
    progress: () => ({ update: () => {}, end: () => {} }),
    drafting: () => {},
    showPlan: async () => {},
    showImpact: async () => {},
    agreeToDownload: (question) =>
      Promise.reject(
        new DriftError(`${question} That cannot be asked here.`, 'Run `drift setup` first.', EXIT.refused),
      ),
    answer: nobody,
    decide: nobody,
    confirm: nobody,
  };
  return { ...session, front, consent: { yes: true, force: false } };
}

/** For the guards. The command runs whatever Drift does, so a dry run must not keep it from being saved. */
export function guardSession(world: World, notice: (text: string) => void): Session {
  return unattended({ settings: { ...loadSettings(), dry_run: false }, world }, notice);
}
