// macOS's own tools.
import type { Family } from '../call.ts';
import { erases } from './disks.ts';
import { byArguments } from './system.ts';
import { tool } from './verbs.ts';

export const MACOS: Family = {
  diskutil: (call) => {
    const line = call.words.join(' ');
    if (
      /^(eraseDisk|eraseVolume|zeroDisk|randomDisk|secureErase(?! freespace)|partitionDisk|reformat|apfs (eraseVolume|deleteContainer))\b/i.test(
        line,
      )
    )
      erases(call);
    else {
      byArguments('system', 'changes disks', {
        looks: /^((apfs|cs|ar) )?(list\w*|info\w*|activity)\b/i,
        destroys: [/^(\w+ )?(delete|erase|merge|split)/i, 'deletes a volume, with the data on it'],
      })(call);
    }
  },
  asr: (call) => (call.mentions('--erase -erase') ? erases(call) : call.changes('system', 'restores a disk image')),
  tmutil: byArguments('system', 'changes Time Machine', {
    looks: /^(list\w+|latestbackup|status|destinationinfo|isexcluded|compare|machinedirectory|version)\b/,
    destroys: [/^(delete\w*|thinlocalsnapshots|removedestination)\b/, 'deletes backups'],
  }),
  defaults: byArguments('system', 'changes preferences', {
    looks: /^(-currentHost )?(read(-type)?|domains|find)\b/,
    destroys: [/^delete \S+$/, "deletes all of an application's preferences"],
  }),
  launchctl: tool({
    realm: 'system',
    offline: true,
    looks: /^(print(-\w+)?|blame|getenv)$/,
    changes: /^remove$/,
    destroys: /^reboot$/,
  }),
  security: (call) => {
    call.carry({ secret: /password|dump|export/.test(call.words[0] ?? '') });
    byArguments('system', 'changes the keychain', {
      looks: /^(find-[\w-]+\b|list-keychains$|dump-keychain\b)/,
      destroys: [/^delete-/, 'deletes from the keychain'],
    })(call);
  },
  'csrutil spctl fdesetup': byArguments('system', "changes the system's protection", {
    looks: /^(status|--status|--assess|-a)\b/,
    destroys: [/disable/, "turns off part of the system's protection"],
  }),
  'dscl sysadminctl': byArguments('system', 'changes accounts', {
    looks: /^\S+ -?(list|read|search)\b/,
    destroys: [/(^| )-?delete/, 'deletes an account or a record'],
  }),
  nvram: byArguments('system', 'changes firmware settings', {
    looks: /^(-x?p|[\w-]+(?<!^-\w))$/,
    destroys: [/^-c$/, 'erases firmware settings'],
  }),
  pmset: byArguments('system', 'changes power settings', { looks: /^-g\b/ }),
  'networksetup systemsetup': byArguments('system', 'changes system settings', {
    looks: /^-(get|list|show)\w+( [^-].*)?$/,
  }),
  scutil: byArguments('system', 'changes network settings', { looks: /^--(get|dns|proxy|nwi)\b/ }),
  softwareupdate: byArguments('packages', 'installs updates', { looks: /^(-l|--list|--history)$/ }),
  'mdutil xcode-select pkgutil hdiutil codesign': byArguments('system', "changes the system's state", {
    looks: /^(-p|--print-path|-s \/\S*$|--pkgs|--files|--pkg-info|info|imageinfo|-dv*|--verify)( |$)/,
  }),
  log: byArguments('system', 'changes the system log', {
    looks: /^(show|stream|stats)\b/,
    destroys: [/^erase/, 'erases the system log'],
  }),
  xattr: (call) => call.options().has('w d c') && call.changes('system', 'changes extended attributes'),
  'plutil sips': (call) => {
    if (
      /^(-p|-lint|-g|--getProperty)$/.test(call.words[0] ?? '') &&
      call.words.slice(1).every((word) => !/^-(?!g$)/.test(word))
    )
      return;
    call.files('edit', call.args.slice(-1));
    call.opaque('may write other files');
  },
};
