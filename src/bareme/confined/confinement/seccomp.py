"""The system calls that a confined process may make on Linux."""

import errno
import os
import struct
import sys

# name:x86_64:aarch64. Whatever is not here or in the rules fails with EPERM: processes, sockets,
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
exit:60:93 exit_group:231:94 sendto:44:206 flock:73:32 sendfile:40:71 statfs:137:43 fstatfs:138:44
fadvise64:221:223 eventfd2:290:19 getgroups:115:158 getpgrp:111: getrlimit:97:163
"""
_FOR_PROGRAMS = """
fork:57: vfork:58: execve:59:221 wait4:61:260 waitid:247:95 arch_prctl:158: set_tid_address:218:96
close_range:436:436 rt_sigsuspend:130:133 getresuid:118:148 getresgid:120:150 getpgid:121:155
"""
_CONDITIONAL = """
open:2: openat:257:56 clone:56:220 clone3:435:435 fcntl:72:25 ioctl:16:29 kill:62:129
tgkill:234:131 prlimit64:302:261 socketpair:53:199 setsid:112:157 setpgid:109:154
"""
_ARCHITECTURES = {"x86_64": (1, 0xC000003E), "aarch64": (2, 0xC00000B7)}
_LOAD, _AND, _IF_EQUAL, _IF_BITS, _RETURN = 0x20, 0x54, 0x15, 0x45, 0x06
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
OWN_PID = 0x7E57AB1E  # a placeholder, replaced in each process
_CLONE_THREAD = 0x10000
_CLONE_ELSEWHERE = 0x7E028000  # into a new namespace, or beside the caller rather than under it
_HARMLESS_FCNTL = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # duplicate, flags and locks; not F_SETOWN
_HARMLESS_IOCTL = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)  # is it a terminal; set flags


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _numbers(table: str, column: int) -> dict[str, int]:
    rows = (entry.split(":") for entry in table.split())
    return {row[0]: int(row[column]) for row in rows if row[column]}


def build_filter(may_start_programs: bool, signals_stay_inside: bool) -> bytes:
    """The filter as a BPF program. It is empty on a processor that the tables do not know."""
    known = _ARCHITECTURES.get(os.uname().machine) if sys.maxsize > 2**32 else None
    if known is None:
        return b""
    column, architecture = known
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
        "kill": only(0, OWN_PID),
        "tgkill": only(0, OWN_PID),
        "prlimit64": only(0, 0),
        "socketpair": only(1, 1, mask=0xF),  # a stream, for asyncio: it can reach nothing else
    }
    rules["setsid"] = rules["setpgid"] = [deny]
    tables = _ALLOWED
    if may_start_programs:
        tables += _FOR_PROGRAMS
        rules["clone"] = [argument(0), _step(_IF_BITS, _CLONE_ELSEWHERE, 0, 1), deny, allow]
        # These seem to succeed. Every program stays in one process group, and ends with it.
        rules["setsid"] = rules["setpgid"] = [_step(_RETURN, _ERRNO | 0)]
        if signals_stay_inside:
            rules["kill"] = rules["tgkill"] = [allow]
    program = [_step(_LOAD, 4), _step(_IF_EQUAL, architecture, 1), deny, _step(_LOAD, 0)]
    for name, number in _numbers(_CONDITIONAL, column).items():
        program += [_step(_IF_EQUAL, number, 0, len(rules[name])), *rules[name]]
    allowed = sorted(_numbers(tables, column).values())
    program += [_step(_IF_EQUAL, number, len(allowed) - i) for i, number in enumerate(allowed)]
    return b"".join([*program, deny, allow])
