// Processes, services, users, cron, the firewall and keys.
import type { Call, Family, Rule } from '../call.ts';
import type { Realm } from '../effects.ts';
import { exists } from '../locate.ts';
import { literal } from '../value.ts';
import { tool } from './verbs.ts';

/** Judges a program by its arguments as one line. */
export function byArguments(
  realm: Realm,
  what: string,
  { looks, destroys }: { looks?: RegExp; destroys?: [RegExp, string] },
): Rule {
  return (call) => {
    const line = call.words.join(' ').slice(0, 1000);
    if (destroys?.[0].test(line)) call.destroys(realm, destroys[1]);
    else if (!looks?.test(line)) call.changes(realm, what);
  };
}

const VITAL_PROCESS = /^(init|systemd|launchd|sshd|WindowServer|loginwindow|Xorg|\.\*?)$/;

function kill(call: Call): void {
  const [first = '', ...rest] = call.words;
  if (call.program === 'kill' && /^(-[lL0]|--list)$/.test(first)) return;
  const byUser =
    call.program !== 'kill' && call.options('u U').has('u U user') && call.options('u U').operands.length === 0;
  const targets = first.startsWith('-') ? rest : call.words;
  const everything =
    call.program === 'kill'
      ? targets.some((word) => /^-?1$/.test(word))
      : targets.some((word) => VITAL_PROCESS.test(word));
  if (everything || byUser || call.program === 'killall5')
    call.destroys('processes', 'stops the whole session, or a process that the system needs');
  else call.changes('processes', 'stops processes');
}

function crontab(call: Call): void {
  const options = call.options('u');
  if (options.has('r'))
    return void call.destroys('system', '-r deletes every scheduled job', 'keep a copy with `crontab -l > jobs.txt`');
  if (options.has('l') && options.hasOnly('l u')) return;
  const keepsOld = call.ledger.effects.programs
    .slice(-20)
    .some(({ program, args }) => program === 'crontab' && args.includes('-l'));
  if (options.has('e') || keepsOld) call.changes('system', 'changes scheduled jobs');
  else call.destroys('system', 'replaces every scheduled job', 'add to the output of `crontab -l`');
}

const powerOff: Rule = (call) => {
  if (call.mentions('-c')) call.changes('system', 'cancels a shutdown');
  else call.destroys('processes', 'shuts the machine down, and unsaved work is lost');
};

export const SYSTEM: Family = {
  'kill pkill killall killall5 xkill': kill,
  renice: byArguments('processes', 'changes the priority of processes', {}),
  'shutdown reboot halt poweroff init telinit': powerOff,
  'systemctl loginctl timedatectl hostnamectl localectl resolvectl networkctl systemd-analyze': tool({
    realm: 'system',
    offline: true,
    valued: 't type p property n state H M o',
    looks: /^(|is-\w+|blame|critical-chain|query|\w+-status)$/,
    changes: /^(reset|flush)-/,
    destroys: /^(poweroff|reboot|halt|kexec|rescue|emergency|isolate|clean)$/,
    special: ({ call, phrase, operands }) => {
      const vital = operands.some(({ text }) => /^(sshd?|networking|NetworkManager|systemd-|dbus)/.test(text));
      if (vital && /^(stop|disable|mask)$/.test(phrase))
        call.destroys('system', `${phrase} can cut you off from the machine`);
    },
  }),
  'service rc-service': byArguments('processes', 'starts or stops a service', { looks: /^(--status-all|\S+ status)$/ }),
  'supervisorctl pm2': tool({ realm: 'processes', offline: true, changes: /^(delete|flush|reset)$/ }),
  journalctl: (call) => {
    if (call.options().has('vacuum-size vacuum-time vacuum-files')) call.destroys('system', 'deletes old logs');
    else if (call.options().has('rotate flush sync setup-keys update-catalog relinquish-var cursor-file'))
      call.changes('system', 'changes the journal');
  },
  dmesg: (call) =>
    call.options('l f').has('c C D E n clear read-clear console-level console-off console-on') &&
    call.changes('system', 'clears or redirects the kernel log'),
  sysctl: (call) =>
    (call.options().has('w p f write load system') || call.words.some((word) => word.includes('='))) &&
    call.changes('system', 'changes kernel settings'),
  hostname: byArguments('system', 'renames the machine', {
    looks: /^(-[aAdfiIsy]|--(fqdn|short|domain|(all-)?ip-address(es)?))?$/,
  }),
  'modprobe rmmod insmod ldconfig update-grub update-initramfs setenforce hwclock logrotate updatedb stty': byArguments(
    'system',
    "changes the system's state",
    { looks: /^(-p|-a|size|--show)$/ },
  ),
  'update-alternatives': byArguments('system', 'changes default programs', {
    looks: /^--(list|display|query|get-selections)\b/,
  }),
  crontab,
  atq: () => {},
  'userdel deluser groupdel delgroup': (call) =>
    call.destroys('system', 'deletes an account, and with -r its home folder'),
  'useradd adduser groupadd addgroup gpasswd chsh chage chpasswd visudo': byArguments('system', 'changes accounts', {
    looks: /^-l \w+$/,
    destroys: [/^(-d|--delete) \S+ (sudo|wheel|admin)$/, "takes away an administrator's rights"],
  }),
  passwd: byArguments('system', 'changes a password', {
    looks: /^-S\b/,
    destroys: [/(^| )(-[dl]|--delete|--lock)\b/, 'removes or locks a password'],
  }),
  usermod: (call) => {
    const options = call.options('G g s d l c');
    if (options.has('G groups') && !options.has('a append'))
      call.destroys('system', '-G drops the user from every other group', 'use -aG');
    else if (options.has('L lock')) call.destroys('system', 'locks an account');
    else call.changes('system', 'changes an account');
  },
  'iptables ip6tables': (call) => {
    const options = call.options('t A I D P j p s d');
    if (options.has('F X flush delete-chain') || (options.has('P policy') && call.mentions('DROP')))
      call.destroys('system', 'drops firewall rules, or all traffic');
    else if (
      !options.has('L S list list-rules') ||
      !options.hasOnly('L S list list-rules n v t x line-numbers numeric verbose')
    )
      call.changes('system', 'changes the firewall');
  },
  'ufw nft pfctl firewall-cmd': byArguments('system', 'changes the firewall', {
    looks: /^(status( \w+)?|list [\w ]+|-s ?\w+|--(state|list-[\w-]+|get-[\w-]+))$/,
    destroys: [/\b(disable|reset|flush|panic-on)\b|^-[dF]/, 'turns the firewall off or drops its rules'],
  }),
  ip: (call) => {
    const [, action = 'show'] = call.options().words;
    if (call.mentions('exec -b -batch -force')) call.opaque();
    if (action === 'flush') call.destroys('system', 'flush can cut the machine off the network');
    else if (!/^(show|sh|list|ls|get)$/.test(action)) call.changes('system', 'changes network settings');
  },
  'ifconfig iwconfig ethtool': byArguments('system', 'changes network settings', { looks: /^(-[ai] ?)?[\w.]*$/ }),
  'route arp': byArguments('system', 'changes network settings', { looks: /^(-[anev]+ ?)*(get \S+)?$/ }),
  nmcli: byArguments('system', 'changes network settings', {
    looks: /^(-\w+ )*(\w+( (status|show( .*)?|wifi( list)?))?)?$/,
  }),
  'ssh-keygen': (call) => {
    const options = call.options('f t b C N F R E');
    if (options.has('l y F') && options.hasOnly('l y F f E v')) return;
    call.files(
      options.has('R p c H') ? 'edit' : 'write',
      options.values('f').filter((file) => file && exists(call.pathOf(file) ?? '')),
    );
    call.files('edit', options.values('f'));
    call.writesInside(call.inHome('.ssh'));
    call.opaque('writes key files');
  },
  'ssh-add': byArguments('system', "changes the agent's keys", { looks: /^-[lL]$/ }),
  'gpg gpg2': (call) => {
    const options = call.options('o output r u');
    if (options.has('delete-secret-keys delete-secret-and-public-keys'))
      call.destroys('system', 'deletes a secret key');
    if (options.has('export-secret-keys') && !options.hasExactly('export')) call.carry({ secret: true });
    if (
      !options.hasOnly('k K list-keys list-secret-keys fingerprint keyid-format verify') ||
      options.flags.length === 0
    )
      call.opaque('writes files or changes the key ring');
  },
  openssl: (call) => {
    const outputs = call.args.filter((_, index) => /^-(key)?out$/.test(call.words[index - 1] ?? ''));
    call.files(
      'read',
      call.args.filter((_, index) => call.words[index - 1] === '-in'),
    );
    call.files('write', outputs);
    if (call.words[0] === 's_client') call.sends([]);
    const known = /^(x509|version|rand|dgst|sha\d+|md5|base64|enc|verify|s_client|req|rsa|genrsa|genpkey|pkey)$/.test(
      call.words[0] ?? '',
    );
    if (
      !known ||
      call.words.some((word) => /^-(CA|engine|provider|writerand|sess_out|keylogfile|msgfile|new)/.test(word))
    )
      call.opaque('may write files');
  },
  'pbcopy xclip xsel wl-copy notify-send say logger wall': byArguments(
    'system',
    'sends text to the desktop or the log',
    { looks: /(^| )-o\b/ },
  ),
  'open xdg-open code subl': (call) => {
    call.files('read', call.options('a').operands.length > 0 ? call.options('a').operands : literal('.'));
    call.changes('processes', 'opens another application');
  },
};
