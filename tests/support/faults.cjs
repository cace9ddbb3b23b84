// Preloaded into Drift. At the FAULT_AT-th write to the file system, it kills the process or fills the disk.
// With FAULT_BYTES, only writes of at least that size count.
const fs = require('node:fs');

let left = Number(process.env.FAULT_AT);
const WRITES = ['writeFileSync', 'renameSync', 'mkdirSync', 'symlinkSync', 'linkSync', 'writeSync'];
const OTHERS = ['unlinkSync', 'rmdirSync', 'rmSync', 'chmodSync', 'lutimesSync'];
const kills = process.env.FAULT === 'kill';

for (const name of kills ? [...WRITES, ...OTHERS] : WRITES) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (name === 'writeSync' && args[0] < 4) return real(...args);
    if ((name === 'writeSync' ? args[1].length : 0) < Number(process.env.FAULT_BYTES ?? 0)) return real(...args);
    // Making a folder that is there already changes nothing, so it is no point of its own.
    if ((name === 'mkdirSync' && fs.existsSync(args[0])) || --left > 0) return real(...args);
    fs.writeSync(2, 'FAULT\n');
    if (kills) process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
  };
}
