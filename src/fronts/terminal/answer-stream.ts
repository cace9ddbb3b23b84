/** Reasoning that only a closing tag gives away often ends within this time. */
const HELD_MS = 300;

/** A model's answer on stdout as it comes. `shown` escapes it, and `lead` stands before it. */
export class AnswerStream {
  written = '';
  private text = '';
  private isFlowing = false;
  private hold: NodeJS.Timeout | undefined;
  private readonly shown: (text: string) => string;
  private readonly lead: string;

  constructor(shown: (text: string) => string, lead: string = '') {
    this.shown = shown;
    this.lead = lead;
  }

  private write(): void {
    const { text } = this;
    if (!text.trim()) return;
    if (!text.startsWith(this.written)) {
      this.endLine();
      process.stderr.write("That was the model's reasoning. Its answer follows.\n");
      this.written = '';
    }
    process.stdout.write(this.shown((this.written ? '' : this.lead) + text.slice(this.written.length)));
    this.written = text;
  }

  readonly take = (soFar: string): void => {
    this.text = soFar;
    if (this.isFlowing) this.write();
    else if (soFar.trim())
      this.hold ??= setTimeout(() => {
        this.isFlowing = true;
        this.write();
      }, HELD_MS);
  };

  /** With the whole answer, or with none if it broke off. */
  end(whole: string = this.text): void {
    clearTimeout(this.hold);
    this.text = whole;
    this.write();
    this.endLine();
  }

  private endLine(): void {
    if (this.written && !this.written.endsWith('\n')) process.stdout.write('\n');
  }
}
