// What the agent asks in the chat.
import type { RequestView, StepView, ToPage } from '../protocol.ts';
import { fileCard } from './diff.ts';
import { badge, button, type Child, el } from './dom.ts';
import { Stored } from './storage.ts';

type Answer = (values: string[], always?: string[]) => void;

export function stepTitle({ tool, title, subject }: StepView): Child {
  return el('code', 'subject', el('b', {}, tool === 'shell' ? '$ ' : `${title} `), subject);
}

export function approvalForm(requests: RequestView[], answer: Answer): HTMLElement {
  const isSingle = requests.length === 1;
  const boxes = requests.map(({ step }) => el('input', { type: 'checkbox', value: step.id }));
  const forGood = requests.map(({ step }) => el('input', { type: 'checkbox', value: step.id }));
  const cards = requests.map(({ step, risk, facts, files, agent, always }, index) =>
    el(
      'div',
      'request',
      agent && el('p', 'muted', `The sub-agent ${agent} asks:`),
      el('label', 'heading', !isSingle && boxes[index], stepTitle(step), risk && badge(`${risk} risk`, risk)),
      el('dl', {}, ...facts.flatMap(([label, text]) => [el('dt', {}, label), el('dd', {}, text)])),
      ...files.map(fileCard),
      always &&
        el(
          'label',
          'choice',
          forGood[index],
          `Always allow ${always.map((kind) => `"${kind}"`).join(' and ')} in this project`,
        ),
    ),
  );
  const idsOf = (some: HTMLInputElement[]): string[] => some.map(({ value }) => value);
  const give = (some: HTMLInputElement[]): void => answer(idsOf(some), idsOf(forGood.filter(({ checked }) => checked)));
  const actions = [
    button(isSingle ? 'Approve' : 'Approve all', () => give(boxes), 'primary'),
    !isSingle && button('Approve the ticked', () => give(boxes.filter(({ checked }) => checked))),
    button(isSingle ? 'Decline' : 'Decline all', () => give([])),
  ];
  return el(
    'div',
    { className: 'question', tabIndex: -1, role: 'group', ariaLabel: 'Approval' },
    ...cards,
    el('div', 'actions', ...actions),
  );
}

export function inquiryForm({ id, inquiries }: Extract<ToPage, { type: 'inquire' }>, answer: Answer): HTMLElement {
  const typed = new Stored<{ id?: string | undefined; entries: [string, string][] }>('answers', { entries: [] });
  const given = (index: number): string[] =>
    typed.value.id === id ? typed.value.entries.flatMap(([name, value]) => (name === String(index) ? value : [])) : [];
  const fields = inquiries.map(({ question, kind, options }, index) => {
    const type = kind === 'one' ? 'radio' : 'checkbox';
    const choices = options.map((value) =>
      el(
        'label',
        'choice',
        el('input', { type, name: String(index), value, checked: given(index).includes(value) }),
        value,
      ),
    );
    const inputs =
      kind === 'text'
        ? [el('input', { name: String(index), value: given(index).join(''), ariaLabel: question, autocomplete: 'off' })]
        : choices;
    return el('fieldset', {}, el('legend', {}, question), ...inputs);
  });
  const form = el(
    'form',
    { className: 'question', tabIndex: -1 },
    ...fields,
    el('div', 'actions', el('button', 'primary', 'Answer')),
  );
  form.oninput = () => {
    typed.value = { id, entries: [...new FormData(form)] as [string, string][] };
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    answer(inquiries.map((_, index) => new FormData(form).getAll(String(index)).join(', ')));
  };
  return form;
}
