import type { Call } from '../calls/call.ts';
import { isKnown, type Value } from '../shell/value.ts';

export const DISK_DEVICE =
  /^\/dev\/((sd|hd|vd|xvd)[a-z*?[]|nvme|mmcblk|r?disk|md[\d/]|dm-\d|mapper\/|ada?\d|da\d|root$|vg\w*\/)/;

/** Erasing a disk is blocked. Erasing an image file, or a device that is named only at run time, is high risk. */
export function erases(call: Call, targets: readonly Value[]): void {
  const device = call.args.find(({ text }) => DISK_DEVICE.test(text) || /^r?disk\d/.test(text));
  if (device)
    return void call.note('catastrophic', 'system', call.saying(`erases the disk ${device.shown}`), 'wipe-disk');
  call.files('write', targets.filter(isKnown));
  call.destroys('system', 'erases what it is pointed at');
}
