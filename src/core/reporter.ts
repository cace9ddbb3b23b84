export interface Progress {
  update(done: number): void;
  end(): void;
}

/** How the lower layers tell the user what is going on, without knowing the screen. */
export interface Reporter {
  notice(text: string): void;
  /** Shown only under --verbose. */
  detail(text: string): void;
  /** `noun` names what is counted, if that is not bytes. */
  progress(label: string, total: number, noun?: string): Progress;
}
