import { splitThinking } from '../../model/thinking.ts';

/** A model's answer on stdout as it comes, without its thinking. `shown` escapes it, and `lead` stands before it. */
export class AnswerStream {
  written = '';
  private readonly shown: (text: string) => string;
  private readonly lead: string;

  constructor(shown: (text: string) => string, lead: string = '') {
    this.shown = shown;
    this.lead = lead;
  }

  readonly take = (soFar: string): void => {
    const answer = splitThinking(soFar).answer ?? '';
    if (!answer.trim() || !answer.startsWith(this.written)) return;
    const fresh = (this.written ? '' : this.lead) + answer.slice(this.written.length);
    process.stdout.write(this.shown(fresh));
    this.written = answer;
  };

  endLine(): void {
    if (this.written && !this.written.endsWith('\n')) process.stdout.write('\n');
  }
}
