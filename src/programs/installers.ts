// The package managers that a hint can name, in the order in which they are looked for, with how each installs.
export const INSTALLERS: Record<string, string> = {
  brew: 'brew install',
  'apt-get': 'sudo apt install',
  dnf: 'sudo dnf install',
  pacman: 'sudo pacman -S',
  apk: 'sudo apk add',
  zypper: 'sudo zypper install',
};
