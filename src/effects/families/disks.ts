// Partitions, file systems and volumes.
import type { Call, Family } from '../call.ts';
import { isKnown } from '../value.ts';
import { byArguments } from './system.ts';
import { tool } from './verbs.ts';

export const DISK_DEVICE =
  /^\/dev\/((sd|hd|vd|xvd)[a-z*?[]|nvme|mmcblk|r?disk|md[\d/]|dm-\d|mapper\/|ada?\d|da\d|root$|vg\w*\/)/;

/** Erasing a disk is blocked. Erasing an image file, or a device that is named only at run time, is high risk. */
export function erases(call: Call): void {
  const device = call.args.find(({ text }) => DISK_DEVICE.test(text) || /^r?disk\d/.test(text));
  if (device) return void call.wipesDisk(device.shown);
  const target = call.options('t L n b').operands.at(-1);
  if (target && isKnown(target)) call.files('write', target);
  call.destroys('system', 'erases what it is pointed at');
}

function partition(looks: RegExp, wipes: RegExp): (call: Call) => void {
  return (call) => {
    const line = call.words.join(' ').slice(0, 1000);
    if (wipes.test(line)) erases(call);
    else if (!looks.test(line)) call.destroys('system', 'changes a partition table, and data can be lost');
  };
}

export const DISKS: Family = {
  'mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard pvcreate nwipe': (call) => {
    if (call.mentions('-n') && /^(mke2fs|mkfs\.ext)/.test(call.program)) call.opaque('makes a trial run');
    else erases(call);
  },
  wipefs: (call) =>
    call.options('o t').has('a all o offset') && !call.options('o t').hasExactly('n no-act') && erases(call),
  badblocks: (call) => (call.options().has('w') ? erases(call) : call.opaque('tests a disk')),
  'fdisk gdisk cfdisk sfdisk': partition(/^(-[lsgdJF]u?|--(list|dump|json))( \/\S+)*$/, /--(delete|wipe)/),
  sgdisk: partition(/^(-p|--print) \S+$/, /(^| )(-[Zzo]|--zap(-all)?|--clear)\b/),
  parted: partition(/^(-[sm] )*(-l|--list|\S+ (unit \w+ )?print( \w+)?)$/, /\b(mklabel|mktable)\b/),
  'hdparm nvme smartctl blockdev': (call) => {
    const line = call.words.join(' ');
    if (/--security-erase|--sanitize|--trim-sector|^(format|sanitize|write-zeroes)\b/.test(line)) erases(call);
    else
      byArguments('system', 'changes the settings of a disk', {
        looks: /^(-[aiIHxtT]+|--(get\w+|report|all|info|health|scan)|list|smart-log)( \/\S+)?$/,
      })(call);
  },
  cryptsetup: (call) => {
    if (call.mentions('luksFormat erase luksErase')) erases(call);
    else
      byArguments('system', 'changes an encrypted volume', {
        looks: /^(status|luksDump|isLuks) /,
        destroys: [/luks(KillSlot|RemoveKey)|reencrypt/, 'can lock you out of a volume for good'],
      })(call);
  },
  'lvremove vgremove pvremove lvreduce': (call) =>
    call.destroys('system', 'removes or shrinks a volume, with the data on it'),
  'lvcreate lvextend lvresize vgcreate vgextend resize2fs tune2fs fsck e2fsck xfs_repair umount swapoff grub-install fstrim':
    byArguments('system', 'changes disks or file systems', {
      looks: /^-l \/\S+$/,
      destroys: [/(-L|--size) ?-\d/, 'shrinks a volume, and data can be lost'],
    }),
  'lvs vgs pvs lvdisplay vgdisplay pvdisplay dumpe2fs': () => {},
  mount: byArguments('system', 'mounts a file system', { looks: /^(-l|-t \w+)?$/ }),
  'swapon losetup': byArguments('system', 'changes devices', { looks: /^(--show|-s|-l|--list)?$/ }),
  mdadm: byArguments('system', 'changes a RAID array', {
    looks: /^(--detail|--examine|-D|-E)\b/,
    destroys: [/--(zero-superblock|create)|^-C/, 'erases RAID members'],
  }),
  'zfs zpool btrfs': tool({
    realm: 'system',
    offline: true,
    nouns: 'subvolume filesystem device',
    looks: /^(iostat|diff|filesystem (df|du|usage))$/,
    destroys: /^(rollback|labelclear)$/,
    dryRun: 'n',
  }),
};
