// The code that an entry can call with `code NAME`, for what data cannot say: a little language, or a path to work out.
export { compress, decompress, tar, unzip, zip } from './archives.ts';
export { awk } from './awk.ts';
export {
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
export { dd, makeFolder, mktemp, overwritesKey, permissions, remove, removeParents, tee, touch } from './files.ts';
export { fd, find } from './find.ts';
export {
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
export { backticks, pythonModule } from './inline-code.ts';
export { bucketTransfer, curl, rsync, scp, ssh, wget } from './network.ts';
export { cat, grep, listNames, pathPart, unlisted } from './output.ts';
export { crontab } from './schedule.ts';
export { sed } from './sed.ts';
export { shell } from './shell.ts';
export { mongo, redis, sqlite } from './sql.ts';
export { awsProfile, azureSubscription, googleProject, kubernetesContext } from './targets.ts';
export { copy, link, move } from './transfers.ts';
export { parallel, xargs } from './xargs.ts';
