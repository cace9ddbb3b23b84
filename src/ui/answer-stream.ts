import { splitThinking } from '../model/thinking.ts';
import { readable } from './text.ts';

/** A model's answer on stdout as it comes, without its thinking. `lead` stands before it, if there is one. */
export class AnswerStream {
  written = '';
  private readonly lead: string;

  constructor(lead: string = '') {
    this.lead = lead;
  }

  readonly take = (soFar: string): void => {
    const answer = splitThinking(soFar).answer ?? '';
    if (!answer.trim() || !answer.startsWith(this.written)) return;
    const fresh = (this.written ? '' : this.lead) + answer.slice(this.written.length);
    process.stdout.write(process.stdout.isTTY ? readable(fresh) : fresh);
    this.written = answer;
  };

  endLine(): void {
    if (this.written && !this.written.endsWith('\n')) process.stdout.write('\n');
  }
}
