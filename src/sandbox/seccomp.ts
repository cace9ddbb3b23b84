// A filter for what namespaces do not wall off: sockets, the terminal's input, the kernel's key rings, and io_uring,
// which could open a socket without the system call.

interface Architecture {
  auditId: number;
  socket: number;
  socketpair: number;
  ioctl: number;
  /** add_key, request_key, keyctl and io_uring_setup. */
  forbidden: number[];
}

type Instruction = [op: number, ifTrue: number, ifFalse: number, value: number];

const ARCHITECTURES: Record<string, Architecture> = {
  x64: { auditId: 0xc000003e, socket: 41, socketpair: 53, ioctl: 16, forbidden: [248, 249, 250, 425] },
  arm64: { auditId: 0xc00000b7, socket: 198, socketpair: 199, ioctl: 29, forbidden: [217, 218, 219, 425] },
};
const OP = { load: 0x20, and: 0x54, jumpIfEqual: 0x15, jumpIfAtLeast: 0x35, return: 0x06 } as const;
const AT = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 } as const;
const X32_CALLS = 0x40000000;
const [ALLOW, EPERM, ENETUNREACH] = [0x7fff0000, 0x00050000 | 1, 0x00050000 | 101];
/** AF_INET, AF_INET6 and AF_NETLINK, which a network namespace confines. Unix sockets and vsock pass through one. */
const INTERNET_FAMILIES = [2, 10, 16];
/** SOCK_STREAM and SOCK_SEQPACKET. One end of a datagram pair could be aimed at any socket. */
const CONNECTED_TYPES = [1, 5];
const SOCKET_TYPE_BITS = 0xf;
/** TIOCSTI and TIOCLINUX, which type into a terminal. */
const TYPING_REQUESTS = [0x5412, 0x541c];

const returns = (result: number): Instruction => [OP.return, 0, 0, result];

/** `body` must return. */
const forCall = (call: number, body: Instruction[]): Instruction[] => [[OP.jumpIfEqual, 0, body.length, call], ...body];

function byArgument(
  offset: number,
  values: number[],
  ifAmong: number,
  otherwise: number,
  bits: number = 0xffffffff,
): Instruction[] {
  return [
    [OP.load, 0, 0, offset],
    [OP.and, 0, 0, bits],
    ...values.map((value, index): Instruction => [OP.jumpIfEqual, values.length - index, 0, value]),
    returns(otherwise),
    returns(ifAmong),
  ];
}

/** Classic BPF, as bwrap's --seccomp reads it. Undefined on an architecture that has no row. */
export function seccompFilter(sockets: 'none' | 'internet'): Buffer | undefined {
  const calls = ARCHITECTURES[process.arch];
  if (!calls) return undefined;
  const program: Instruction[] = [
    [OP.load, 0, 0, AT.architecture],
    [OP.jumpIfEqual, 1, 0, calls.auditId],
    returns(EPERM),
    [OP.load, 0, 0, AT.call],
    [OP.jumpIfAtLeast, 0, 1, X32_CALLS],
    returns(EPERM),
    ...forCall(
      calls.socket,
      sockets === 'none' ? [returns(ENETUNREACH)] : byArgument(AT.firstArgument, INTERNET_FAMILIES, ALLOW, EPERM),
    ),
    ...forCall(calls.socketpair, byArgument(AT.secondArgument, CONNECTED_TYPES, ALLOW, EPERM, SOCKET_TYPE_BITS)),
    ...forCall(calls.ioctl, byArgument(AT.secondArgument, TYPING_REQUESTS, EPERM, ALLOW)),
    ...calls.forbidden.flatMap((call) => forCall(call, [returns(EPERM)])),
    returns(ALLOW),
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [op, ifTrue, ifFalse, value]] of program.entries()) {
    bytes.writeUInt16LE(op, index * 8);
    bytes.set([ifTrue, ifFalse], index * 8 + 2);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
