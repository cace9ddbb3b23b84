// A filter for what namespaces do not wall off: sockets (vsock among them), the kernel's key rings, and io_uring,
// which could open a socket without the system call.

/** The audit id of each architecture, then its numbers for socket, add_key, request_key, keyctl and io_uring_setup. */
const ARCHITECTURES: Record<string, [number, number[]]> = {
  x64: [0xc000003e, [41, 248, 249, 250, 425]],
  arm64: [0xc00000b7, [198, 217, 218, 219, 425]],
};
const OP = { load: 0x20, jumpIfEqual: 0x15, jumpIfAtLeast: 0x35, return: 0x06 } as const;
const AT = { call: 0, architecture: 4 } as const;
const X32_CALLS = 0x40000000;
const ALLOW = 0x7fff0000;
const FAIL_WITH_ENETUNREACH = 0x00050000 | 101;

/** Classic BPF, as bwrap's --seccomp reads it. Undefined on an architecture that has no row. */
export function seccompFilter(): Buffer | undefined {
  const [architecture, calls] = ARCHITECTURES[process.arch] ?? [];
  if (architecture === undefined || !calls) return undefined;
  const program: [op: number, ifTrue: number, ifFalse: number, value: number][] = [
    [OP.load, 0, 0, AT.architecture],
    [OP.jumpIfEqual, 0, calls.length + 3, architecture],
    [OP.load, 0, 0, AT.call],
    [OP.jumpIfAtLeast, calls.length + 1, 0, X32_CALLS],
    ...calls.map((call, index): [number, number, number, number] => [OP.jumpIfEqual, calls.length - index, 0, call]),
    [OP.return, 0, 0, ALLOW],
    [OP.return, 0, 0, FAIL_WITH_ENETUNREACH],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [op, ifTrue, ifFalse, value]] of program.entries()) {
    bytes.writeUInt16LE(op, index * 8);
    bytes.set([ifTrue, ifFalse], index * 8 + 2);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
