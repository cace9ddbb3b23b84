import { redact } from '../../src/core/redact.ts';

const filler = 'a1B2'.repeat(8);

test.each([
  `export API_KEY="${filler}"`,
  `Authorization: Bearer ${filler}`,
  `https://sam:${filler}@h/x`,
  `--password ${filler}`,
  `ghp_${filler}`,
  `{"client_secret": "${filler}"}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${filler}`,
])('%j loses its secret', (text) => {
  expect(redact(text)).not.toContain(filler);
});

test.each(['grep -r password .', 'TOKEN=$TOKEN make', 'Basic arithmetic', 'git show 3f2a9c1d5e'])(
  '%j stays',
  (text) => {
    expect(redact(text)).toBe(text);
  },
);
