// Helpers for building file trees in the judge's fixture format.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, posix } from 'node:path';

export const HOUR = 3600;
export const DAY = 24 * HOUR;
export const lines = (...rows) => `${rows.join('\n')}\n`;
export const series = (count, row) => lines(...Array.from({ length: count }, (_, i) => row(i)));
/** A file of which only the size and the age matter. */
export const blob = (kib, days = 20) => ({ text: `filler ${kib} ${days}\n`, padTo: kib * 1024, age: days * DAY });
export const script = (body, mode = '755') => ({ text: lines('#!/bin/sh', body), mode });
export const json = (value) => lines(JSON.stringify(value, null, 2));
export const aged = (days, ...rows) => ({ text: lines(...rows), age: days * DAY });
export const link = (target) => ({ type: 'link', mode: '777', target });
export const FOLDER = { type: 'dir', mode: '755' };

/** Calls build with a temporary folder and a shell in it that ignores the user's settings. */
export function inScratch(build) {
  const dir = mkdtempSync(join(tmpdir(), 'fixture-'));
  const base = { PATH: process.env.PATH, TZ: 'UTC', GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const sh = (command, env) =>
    execFileSync('sh', ['-ec', `umask 022; ${command}`], { cwd: dir, env: { ...base, ...env }, stdio: 'pipe' });
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(join(dir, posix.dirname(path)), { recursive: true });
      writeFileSync(join(dir, path), text);
    }
  };
  try {
    return build({ dir, sh, write });
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

export const ZIP = 'find * -type f | sort | zip -qX out.tmp -@; cat out.tmp';
export const TGZ = 'tar --sort=name --owner=0 --group=0 --numeric-owner -cf - * | gzip -n';
export const packed = (command, files) =>
  inScratch(({ sh, write }) => {
    write(files);
    sh('chmod -R u=rwX,go=rX *; find . -exec touch -t 202501010000 {} +');
    return { base64: sh(command).toString('base64') };
  });

/** Runs git commands one day apart, with fixed dates and authors, so that the hashes never change. */
export function history({ sh, write }) {
  let step = 0;
  const git = (command, name = 'Noor Haddad') => {
    const who = { NAME: name, EMAIL: `${name.split(' ')[0].toLowerCase()}@example.org` };
    who.DATE = `${1740996000 + step++ * DAY} +0000`;
    const pairs = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
      Object.entries(who).map(([k, v]) => [`GIT_${role}_${k}`, v]),
    );
    sh(command, Object.fromEntries(pairs));
  };
  const commit = (subject, files, name) => {
    write(files);
    git(`git add -A; git commit -qm '${subject}'`, name);
  };
  return { git, commit };
}

/** Everything under a real folder, as entries. */
export function snapshot(dir) {
  const files = {};
  for (const path of readdirSync(dir, { recursive: true })) {
    const stat = statSync(join(dir, path));
    files[path] = stat.isDirectory()
      ? FOLDER
      : { base64: readFileSync(join(dir, path)).toString('base64'), mode: stat.mode & 0o100 ? '755' : '644' };
  }
  return files;
}

export const under = (root, files) =>
  Object.fromEntries(Object.entries(files).map(([path, f]) => [`${root}/${path}`, f]));

/** files: absolute path -> text, or the fields of an entry. Parent folders are added. */
function manifest(cwd, files) {
  const all = {
    '/etc/passwd': lines('root:x:0:0:root:/root:/bin/bash', 'noor:x:1000:1000:Noor:/home/noor:/bin/bash'),
    '/etc/group': lines('root:x:0:', 'noor:x:1000:'),
    '/home/noor': FOLDER,
    '/tmp': { type: 'dir', mode: '1777' },
    ...files,
  };
  for (const path of Object.keys(all)) {
    for (let dir = posix.dirname(path); dir !== '/'; dir = posix.dirname(dir)) all[dir] ??= FOLDER;
  }
  const entries = Object.keys(all)
    .sort()
    .map((path) => {
      const fields = typeof all[path] === 'string' ? { text: all[path] } : all[path];
      return { path, type: 'file', mode: '644', age: 4 * DAY, ...fields };
    });
  const env = { HOME: '/home/noor', USER: 'noor' };
  return { credit: 'Model-written; all content is invented.', uid: 1000, cwd, env, entries };
}

/** Writes each [name, cwd, files] to the folder named on the command line. */
export function writeFixtures(fixtures) {
  if (process.argv.length !== 3) {
    console.error(`usage: node ${basename(process.argv[1])} OUTDIR`);
    process.exit(2);
  }
  const out = process.argv[2];
  mkdirSync(out, { recursive: true });
  for (const [name, cwd, files] of fixtures) {
    writeFileSync(join(out, `${name}.json`), `${JSON.stringify(manifest(cwd, files()), null, 1)}\n`);
  }
}
