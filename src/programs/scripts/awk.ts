// awk's own language, as far as it takes to tell code from data and one rule from the next.

/** The program with the insides of its strings, regular expressions and comments blanked. Positions stay. */
export function awkCode(program: string): string {
  let code = '';
  /** A slash starts a regular expression only where an operand may stand. */
  let wantsOperand = true;
  for (let at = 0; at < program.length; ) {
    const pattern: RegExp =
      wantsOperand && program[at] === '/' ? /\/(?:\\.|[^/\\\n])*\/?/y : /"(?:\\.|[^"\\\n])*"?|#.*|\w+|\+\+|--|[\s\S]/y;
    pattern.lastIndex = at;
    const token: string = pattern.exec(program)?.[0] ?? ' ';
    const isData: boolean = token.startsWith('"') || (wantsOperand && token.startsWith('/'));
    code += token.startsWith('#')
      ? ' '.repeat(token.length)
      : isData
        ? `"`.padEnd(token.length - 1) + (token.length > 1 ? '"' : '')
        : token;
    if (!/^[ \t#]/.test(token)) wantsOperand = !isData && /^([~(,!&|{};\n=?:<>[*%^+-]|print|return|case)$/.test(token);
    at += token.length;
  }
  return code;
}

export interface AwkRule {
  /** Empty if the action is for every line. */
  pattern: string;
  /** Undefined if there are no braces, which means that the line is printed. */
  statements: string[] | undefined;
}

export function awkRules(program: string): AwkRule[] {
  const code = awkCode(program);
  const rules: AwkRule[] = [];
  let [start, braces, brackets] = [0, 0, 0];
  const take = (end: number): string => {
    const text = program.slice(start, end).trim();
    const isBlank = code.slice(start, end).trim() === '';
    start = end + 1;
    return isBlank ? '' : text;
  };
  const endStatement = (end: number): void => {
    const text = take(end);
    if (text && braces > 0) rules.at(-1)?.statements?.push(text);
    else if (text) rules.push({ pattern: text, statements: undefined });
  };
  for (const { 0: char, index } of code.matchAll(/[{}();\n]/g)) {
    if (char === '(' || char === ')') brackets += char === '(' ? 1 : -1;
    else if (char === '{' && braces++ === 0) rules.push({ pattern: take(index), statements: [] });
    else if (char === '}') {
      if (braces === 1) endStatement(index);
      braces = Math.max(braces - 1, 0);
    } else if (char !== '{' && braces < 2 && brackets === 0) endStatement(index);
  }
  endStatement(code.length);
  return rules;
}
