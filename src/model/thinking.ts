/** Some models put their thinking at the start of the text, between tags. `answer` is undefined until that ends. */
export function splitThinking(text: string): { thinking: string; answer: string | undefined } {
  const [, thinking = '', closing, answer] =
    /^\s*<think(?:ing)?>(.*?)(?:(<\/think(?:ing)?>)\s*(.*))?$/s.exec(text) ?? [];
  if (closing) return { thinking, answer };
  const isOpening = /^\s*<think(ing)?>/.test(text) || (text.trim() !== '' && '<thinking>'.startsWith(text.trim()));
  return { thinking, answer: isOpening ? undefined : text };
}
