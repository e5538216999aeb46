"""Confinement by the Linux kernel, with no root: Landlock for files, seccomp for the rest."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Iterator

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE, _MAKE_DIR_OR_FILE, _REFER, _TRUNCATE = 3 << 4, 3 << 7, 1 << 13, 1 << 14
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38

# name:x86_64:aarch64. Whatever is not here or in `_filter` fails with EPERM: processes, sockets,
# signals to others, links, and changes to a file's owner, mode or dates.
_ALLOWED = """
read:0:63 write:1:64 readv:19:65 writev:20:66 pread64:17:67 pwrite64:18:68 close:3:57 lseek:8:62
stat:4: fstat:5:80 lstat:6: newfstatat:262:79 statx:332:291 access:21: faccessat:269:48
faccessat2:439:439 readlink:89: readlinkat:267:78 getdents64:217:61 getcwd:79:17 chdir:80:49
fchdir:81:50 mkdir:83: mkdirat:258:34 rmdir:84: unlink:87: unlinkat:263:35 rename:82:
renameat:264:38 renameat2:316:276 ftruncate:77:46 fsync:74:82 fdatasync:75:83 umask:95:166
dup:32:23 dup2:33: dup3:292:24 pipe:22: pipe2:293:59 recvfrom:45:207 getsockname:51:204 poll:7:
ppoll:271:73 select:23: pselect6:270:72 epoll_create1:291:20 epoll_ctl:233:21 epoll_wait:232:
epoll_pwait:281:22 mmap:9:222 munmap:11:215 mremap:25:216 mprotect:10:226 madvise:28:233 brk:12:214
futex:202:98 set_robust_list:273:99 rseq:334:293 sched_yield:24:124 sched_getaffinity:204:123
rt_sigaction:13:134 rt_sigprocmask:14:135 rt_sigreturn:15:139 sigaltstack:131:132
restart_syscall:219:128 pause:34: alarm:37: setitimer:38:103 getitimer:36:102 nanosleep:35:101
clock_nanosleep:230:115 clock_gettime:228:113 clock_getres:229:114 gettimeofday:96:169 time:201:
times:100:153 getrusage:98:165 getrandom:318:278 uname:63:160 sysinfo:99:179 getpid:39:172
getppid:110:173 gettid:186:178 getuid:102:174 geteuid:107:175 getgid:104:176 getegid:108:177
exit:60:93 exit_group:231:94 sendto:44:206
"""
_CONDITIONAL = """
open:2: openat:257:56 clone:56:220 clone3:435:435 fcntl:72:25 ioctl:16:29 kill:62:129
tgkill:234:131 prlimit64:302:261 socketpair:53:199
"""
_ARCHITECTURES = {"x86_64": (1, 0xC000003E), "aarch64": (2, 0xC00000B7)}
_LOAD, _AND, _IF_EQUAL, _IF_BITS, _RETURN = 0x20, 0x54, 0x15, 0x45, 0x06
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_OWN_PID = 0x7E57AB1E  # a placeholder, replaced in each process
_OWN_PID_BYTES = struct.pack("I", _OWN_PID)
_CLONE_THREAD = 0x10000
_HARMLESS_FCNTL = (0, 1, 2, 3, 4, 1030)  # duplicate, get and set flags; not F_SETOWN
_HARMLESS_IOCTL = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)  # is it a terminal; set flags


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _numbers(table: str, column: int) -> dict[str, int]:
    rows = (entry.split(":") for entry in table.split())
    return {row[0]: int(row[column]) for row in rows if row[column]}


def _filter(column: int, architecture: int) -> bytes:
    allow, deny = _step(_RETURN, _ALLOW), _step(_RETURN, _ERRNO | errno.EPERM)

    def argument(index: int) -> bytes:
        return _step(_LOAD, 16 + 8 * index)

    def only(index: int, *values: int, mask: int = 0xFFFFFFFF) -> list[bytes]:
        tests = [_step(_IF_EQUAL, value, len(values) - i) for i, value in enumerate(values)]
        return [argument(index), _step(_AND, mask), *tests, deny, allow]

    def opening(index: int) -> list[bytes]:
        # Before its third version, Landlock lets O_TRUNC empty a file that is not opened to write.
        modes = (0, 1, 2, os.O_TRUNC | 1, os.O_TRUNC | 2)
        return only(index, *modes, mask=os.O_TRUNC | 3)

    rules = {
        "open": opening(1),
        "openat": opening(2),
        "clone": [argument(0), _step(_IF_BITS, _CLONE_THREAD, 1), deny, allow],
        "clone3": [_step(_RETURN, _ERRNO | errno.ENOSYS)],  # libc then falls back on clone
        "fcntl": only(1, *_HARMLESS_FCNTL),
        "ioctl": only(1, *_HARMLESS_IOCTL),
        "kill": only(0, _OWN_PID),
        "tgkill": only(0, _OWN_PID),
        "prlimit64": only(0, 0),
        "socketpair": only(1, 1, mask=0xF),  # a stream, for asyncio: it can reach nothing else
    }
    program = [_step(_LOAD, 4), _step(_IF_EQUAL, architecture, 1), deny, _step(_LOAD, 0)]
    for name, number in _numbers(_CONDITIONAL, column).items():
        program += [_step(_IF_EQUAL, number, 0, len(rules[name])), *rules[name]]
    allowed = sorted(_numbers(_ALLOWED, column).values())
    program += [_step(_IF_EQUAL, number, len(allowed) - i) for i, number in enumerate(allowed)]
    return b"".join([*program, deny, allow])


def _children(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in os.listdir(folder)]


def _readable(standard_library: list[str]) -> Iterator[str]:
    """Python and its shared libraries, but not site-packages, where the wheel has solutions."""
    for folder in standard_library:
        yield from (path for path in _children(folder) if not path.endswith("-packages"))
    folders = {os.path.join(sys.base_prefix, "lib")}
    try:
        with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
            folders |= {os.path.dirname(m.split(None, 5)[5]) for m in maps if "/libc.so" in m}
    except OSError:
        folders.add(f"/usr/lib/{os.uname().machine}-linux-gnu")
    for folder in filter(os.path.isdir, folders):
        if folder.endswith("-linux-gnu"):
            yield folder
        else:
            yield from (p for p in _children(folder) if ".so" in p and not os.path.isdir(p))
    yield from ("/etc/ld.so.cache", "/dev/urandom", "/usr/share/zoneinfo")


def _ruleset(scratch: str, standard_library: list[str], packages: list[str]) -> int | None:
    version = _syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)
    if version < 1:
        return None
    handled = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
    ruleset: int = _syscall(_CREATE_RULESET, struct.pack("Q", handled), ctypes.c_size_t(8), 0)
    if ruleset < 0:
        return None

    def allow(path: str, access: int) -> None:
        if not os.path.isdir(path):
            access &= _READ_FILE | _WRITE_FILE | _TRUNCATE
        if os.path.exists(path):
            descriptor = os.open(path, os.O_PATH)
            _syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", access & handled, descriptor), 0)
            os.close(descriptor)

    for path in (*_readable(standard_library), *packages):
        allow(path, _READ_FILE | _READ_DIR)
    for folder in {*standard_library, *map(os.path.dirname, packages)}:
        allow(folder, _READ_DIR)
    own = _READ_FILE | _READ_DIR | _WRITE_FILE | _REMOVE | _MAKE_DIR_OR_FILE | _REFER | _TRUNCATE
    allow(scratch, own)
    allow(os.devnull, own)
    return ruleset


class Confinement:
    """Prepared once, then applied by each student process to itself."""

    def __init__(self, scratch: str, standard_library: list[str], packages: list[str]) -> None:
        self.ruleset = _ruleset(scratch, standard_library, packages)
        known = _ARCHITECTURES.get(os.uname().machine) if sys.maxsize > 2**32 else None
        self.filter = _filter(*known) if known else b""
        self.steps = ctypes.create_string_buffer(self.filter)
        self.program = struct.pack("HP", len(self.filter) // 8, ctypes.addressof(self.steps))

    def apply(self) -> list[str]:
        """The names of the protections that took effect."""
        applied = []
        _prctl(_PR_SET_PDEATHSIG, 9, 0, 0, 0)
        _prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
        _prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _capset(struct.pack("Ii", 0x20080522, 0), bytes(24))  # root keeps no privilege
        if self.ruleset is not None:
            if _syscall(_RESTRICT_SELF, self.ruleset, 0) == 0:
                applied.append("landlock")
            os.close(self.ruleset)  # or this process could add rules for the next one
        if self.filter:
            self.steps.raw = self.filter.replace(_OWN_PID_BYTES, struct.pack("I", os.getpid()))
            if _prctl(_PR_SET_SECCOMP, 2, self.program, 0, 0) == 0:
                applied.append("seccomp")
        return applied
