// The code that an entry can call with `code NAME`, for what data cannot say: a little language, or a path to work out.

import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { compress, decompress, tar, unzip, zip } from './archives.ts';
import { awk } from './awk.ts';
import {
  alias,
  changeFolder,
  declare,
  echo,
  evaluate,
  expandsUnusually,
  printf,
  pwd,
  read,
  runInShell,
  set,
  shift,
  source,
  test,
  unset,
  wait,
} from './builtins.ts';
import { dd, makeFolder, mktemp, overwritesKey, permissions, remove, removeParents, tee, touch } from './files.ts';
import { fd, find } from './find.ts';
import {
  gitCheckout,
  gitClean,
  gitClone,
  gitData,
  gitGlobalConfig,
  gitIndex,
  gitInit,
  gitLists,
  gitLooks,
  gitRevision,
  gitSettings,
  gitTop,
  gitTree,
  gitWorktree,
} from './git/changes.ts';
import { backticks, pythonModule } from './inline-code.ts';
import { bucketTransfer, curl, rsync, scp, ssh, wget } from './network.ts';
import { cat, grep, listNames, pathPart, unlisted } from './output.ts';
import { crontab } from './schedule.ts';
import { sed } from './sed.ts';
import { shell } from './shell.ts';
import { mongo, redis, sqlite } from './sql.ts';
import { awsProfile, azureSubscription, googleProject, kubernetesContext } from './targets.ts';
import { copy, link, move } from './transfers.ts';
import { parallel, xargs } from './xargs.ts';

/** `words` are those after the name in the entry. */
export type Special = (call: Call, given: Given, words: string[]) => void;

export const SPECIAL: Record<string, Special> = {
  alias,
  awk,
  awsProfile,
  azureSubscription,
  backticks,
  bucketTransfer,
  cat,
  changeFolder,
  compress,
  copy,
  crontab,
  curl,
  dd,
  declare,
  decompress,
  echo,
  evaluate,
  expandsUnusually,
  fd,
  find,
  gitCheckout,
  gitClean,
  gitClone,
  gitData,
  gitGlobalConfig,
  gitIndex,
  gitInit,
  gitLists,
  gitLooks,
  gitRevision,
  gitSettings,
  gitTop,
  gitTree,
  gitWorktree,
  googleProject,
  grep,
  kubernetesContext,
  link,
  listNames,
  makeFolder,
  mktemp,
  mongo,
  move,
  overwritesKey,
  parallel,
  pathPart,
  permissions,
  printf,
  pwd,
  pythonModule,
  read,
  redis,
  remove,
  removeParents,
  rsync,
  runInShell,
  scp,
  sed,
  set,
  shell,
  shift,
  source,
  sqlite,
  ssh,
  tar,
  tee,
  test,
  touch,
  unlisted,
  unset,
  unzip,
  wait,
  wget,
  xargs,
  zip,
};
