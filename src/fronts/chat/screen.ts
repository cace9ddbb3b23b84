// The terminal as the agent's front end: the transcript, and below it the editor or a dialog.

import { relative } from 'node:path';
import {
  type AgentEvent,
  type AgentFront,
  type ApprovalAnswers,
  type ApprovalRequest,
  answerUnless,
  type Inquiry,
} from '../../agent/events.ts';
import { count } from '../../core/words.ts';
import type { World } from '../../effects/world.ts';
import { entriesBelow } from '../../safety/exposure.ts';
import { oneLine, readable } from '../terminal/text.ts';
import { mainReason } from '../wording/reasons.ts';
import { approvalDialog, type Dialog, inquiryDialog, requestRows } from './dialogs.ts';
import { createEditor, type Editor, fuzzyFilter, keyIn, type Suggestion } from './pi-tui.ts';
import { spinner, Transcript } from './transcript.ts';
import { Viewport } from './viewport.ts';

export interface Listener {
  submit(text: string): void;
  cancel(): void;
  quit(): void;
  isAuto(): boolean;
  /** The model, and the named agent if there is one. */
  speaker(): string;
}

/** Keys that follow others in the editor this closely are still meant for it, though a dialog has opened. */
const TYPING_MS = 600;
const MOST_FILES = 20_000;
const MOST_SUGGESTIONS = 50;

export class ChatScreen implements AgentFront {
  readonly explain = mainReason;
  readonly viewport = new Viewport(
    () => this.liveRows(),
    (data) => this.onInput(data),
  );
  private readonly world: World;
  private readonly commands: () => Suggestion[];
  private readonly listener: Listener;
  private readonly transcript = new Transcript(this.viewport);
  private readonly editor: Editor;
  private dialog: Dialog<void> | undefined;
  private files: string[] | undefined;
  private usage = '';
  private spinning: NodeJS.Timeout | undefined;
  private lastTyped = 0;

  constructor(world: World, commands: () => Suggestion[], listener: Listener) {
    this.world = world;
    this.commands = commands;
    this.listener = listener;
    this.editor = createEditor(
      this.viewport.page.paint,
      () => this.viewport.redraw(),
      (word, isFirst) => this.suggest(word, isFirst),
    );
    this.editor.onSubmit = (text) => {
      this.lastTyped = 0;
      this.files = undefined;
      if (!text.trim()) return;
      this.editor.addToHistory(text);
      listener.submit(text);
    };
  }

  set isBusy(isBusy: boolean) {
    clearInterval(this.spinning);
    this.spinning = isBusy ? setInterval(() => this.viewport.redraw(), 80) : undefined;
    this.viewport.redraw();
  }

  /** Puts messages that were never sent back before what is being typed. */
  giveBack(messages: string[]): void {
    if (messages.length > 0)
      this.editor.setText([...messages, this.editor.getExpandedText()].filter(Boolean).join('\n'));
  }

  forgetUsage(): void {
    this.usage = '';
  }

  emit(event: AgentEvent): void {
    if (event.type === 'usage')
      this.usage = `${count(event.total, 'token')} used · window ${Math.round((100 * event.tokens) / event.window)}% full`;
    this.transcript.take(event);
  }

  approve(requests: ApprovalRequest[], signal: AbortSignal): Promise<ApprovalAnswers> {
    const { page } = this.viewport;
    const mark = (request: ApprovalRequest, index: number): string =>
      requests.length > 1 ? String(index + 1) : request.step.tool === 'shell' ? '$' : '•';
    this.viewport.print(
      requests.flatMap((request, index) => requestRows(page, request, mark(request, index), this.world)),
    );
    return this.ask(approvalDialog(page, requests), signal);
  }

  async inquire(inquiries: Inquiry[], signal: AbortSignal): Promise<string[]> {
    const { page } = this.viewport;
    const answers: string[] = [];
    for (const [index, inquiry] of inquiries.entries()) {
      const place = inquiries.length > 1 ? `(${index + 1}/${inquiries.length}) ` : '';
      // Only its last line is drawn over, so all of a long question can be read in the scrollback.
      const lines = inquiry.question.trim().split('\n');
      const question = lines.pop() ?? '';
      if (lines.length > 0) this.viewport.print(['', ...page.rows(readable(lines.join('\n')))]);
      const answer = await this.ask(inquiryDialog(page, { ...inquiry, question }, place), signal);
      this.viewport.print([
        ...(lines.length > 0 ? [] : ['']),
        ...page.rows(`${page.paint.dim(readable(question))} ${readable(answer)}`),
      ]);
      answers.push(answer);
    }
    return answers;
  }

  async handOver<T>(work: () => Promise<T>): Promise<T> {
    this.viewport.close();
    try {
      return await work();
    } finally {
      // The command may have left its last line open.
      process.stdout.write('\n');
      this.viewport.open();
    }
  }

  ask<Answer>(dialog: Dialog<Answer>, signal: AbortSignal): Promise<Answer> {
    return answerUnless<Answer>(signal, (onAnswer) => {
      const take = (data: string): void => {
        const answer = dialog.take(data);
        if (answer === undefined) return;
        this.dialog = undefined;
        onAnswer(answer);
      };
      this.dialog = { rows: dialog.rows, take };
      this.viewport.redraw();
    }).finally(() => {
      this.dialog = undefined;
      this.viewport.redraw();
    });
  }

  private suggest(word: string, isFirst: boolean): Suggestion[] {
    if (isFirst && word.startsWith('/')) return this.commands().filter(({ value }) => value.startsWith(word));
    if (!word.startsWith('@')) return [];
    if (!this.files) {
      this.files = [];
      for (const { path, entry } of entriesBelow(this.world.cwd))
        if (!entry.isDirectory() && this.files.push(oneLine(relative(this.world.cwd, path))) >= MOST_FILES) break;
    }
    return fuzzyFilter(this.files, word.slice(1), (path) => path)
      .slice(0, MOST_SUGGESTIONS)
      .map((path) => ({ label: path, value: /\s/.test(path) ? `@"${path}"` : `@${path}` }));
  }

  private onInput(data: string): void {
    const key = keyIn(data);
    const isReply = key === undefined && data.startsWith('\x1b') && !data.startsWith('\x1b[200~');
    if (isReply) return;
    const isTyping = Date.now() - this.lastTyped < TYPING_MS;
    if ((key === 'escape' && !this.editor.isShowingAutocomplete()) || (key === 'ctrl+c' && this.spinning))
      this.listener.cancel();
    else if (this.dialog && !isTyping) this.dialog.take(data);
    else if ((key === 'ctrl+c' || key === 'ctrl+d') && !this.editor.getText()) this.listener.quit();
    else if (key === 'ctrl+c') {
      this.editor.addToHistory(this.editor.getExpandedText());
      this.editor.setText('');
    } else {
      this.lastTyped = Date.now();
      this.editor.handleInput(data);
    }
    this.viewport.redraw();
  }

  private liveRows(): string[] {
    const { paint, width } = this.viewport.page;
    if (this.dialog) return this.dialog.rows();
    const state = this.spinning
      ? `${paint.cyan(spinner())} ${paint.dim('esc cancels')}`
      : paint.dim('/ commands · @ files');
    const facts = [
      this.listener.isAuto() && paint.yellow('auto mode'),
      this.usage,
      oneLine(this.listener.speaker()),
    ].filter(Boolean);
    const status = `  ${state}${paint.dim(['', ...facts].join(' · '))}`;
    // Half the screen leaves room for these rows to wrap when the window narrows.
    const recent = this.transcript.liveRows.slice(-Math.max(Math.floor(this.viewport.height / 2) - 2, 3));
    return [...recent, ...this.transcript.planRows, '', ...this.editor.render(width), status];
  }
}
