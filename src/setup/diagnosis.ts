// What one of doctor's checks found.

export interface Diagnosis {
  /** `fail`: Drift cannot work. `warn`: a part of it cannot. */
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  mend?: string | undefined;
  /** A mend that is safe to apply unasked. */
  fix?(): unknown;
}

export const ok = (detail: string): Diagnosis => ({ status: 'ok', detail });
export const warn = (detail: string, mend: string, fix?: () => unknown): Diagnosis => ({
  status: 'warn',
  detail,
  mend,
  fix,
});
