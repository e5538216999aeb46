"""A Windows job object: limits memory and children, and ends the process with the grader."""

import ctypes
import struct
import sys

assert sys.platform == "win32"

_ACTIVE_PROCESSES, _PROCESS_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x8, 0x100, 0x400, 0x2000
_EXTENDED_LIMITS = 9
_SET_QUOTA_AND_TERMINATE = 0x101

_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p


class JobObject:
    def __init__(self, pid: int) -> None:
        self._handle = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
        process = ctypes.c_void_p(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        self._assigned = bool(_kernel.AssignProcessToJobObject(self._handle, process))
        _kernel.CloseHandle(process)

    def limit(self, memory: int, processes: int) -> bool:
        flags = _ACTIVE_PROCESSES | _PROCESS_MEMORY | _NO_CRASH_DIALOG | _KILL_ON_CLOSE
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: basic limits, I/O counters, memory limits.
        fields = (0, 0, flags, 0, 0, processes, 0, 0, 0, *[0] * 6, memory, 0, 0, 0)
        limits = struct.pack("qqINNINII6Q4N", *fields)
        done = _kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, limits, len(limits))
        return self._assigned and bool(done)

    def close(self) -> None:
        _kernel.CloseHandle(self._handle)
