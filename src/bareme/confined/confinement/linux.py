"""Confinement by the Linux kernel, with no root: Landlock for files, seccomp for the rest."""

import ctypes
import os
import struct

from bareme.confined.confinement import landlock, seccomp
from bareme.confined.confinement.audit import Rights

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _capset = _libc.prctl, _libc.capset

_SET_PDEATHSIG, _SET_SECCOMP, _SET_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 22, 36, 38


def adopt_orphans() -> None:
    """Becomes the parent of orphans, so as to wait until all that a student started is gone."""
    _prctl(_SET_SUBREAPER, 1, 0, 0, 0)


def can_confine() -> bool:
    """Do both protections work here? They only bind the thread that asks, so a thread tries."""
    import threading

    confinement, applied = Confinement(Rights([], [], [], [], False)), list[str]()
    trial = threading.Thread(target=lambda: applied.extend(confinement.apply()))
    trial.start()
    trial.join()
    return applied == ["landlock", "seccomp"]


class Confinement:
    """The kernel's rules, which are prepared once, and which each process applies to itself."""

    def __init__(self, rights: Rights) -> None:
        self.ruleset = landlock.build_ruleset(rights)
        self.filter = seccomp.build_filter(
            rights.may_start_programs, self.ruleset is not None and landlock.keeps_signals_inside()
        )
        self.steps = ctypes.create_string_buffer(self.filter)
        self.program = struct.pack("HP", len(self.filter) // 8, ctypes.addressof(self.steps))

    def apply(self) -> list[str]:
        """Confines this process, and gives the names of the protections that took effect."""
        applied = []
        _prctl(_SET_PDEATHSIG, 9, 0, 0, 0)  # it ends with its parent
        _prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _capset(struct.pack("Ii", 0x20080522, 0), bytes(24))  # root keeps no privilege
        if self.ruleset is not None and landlock.restrict_self(self.ruleset):
            applied.append("landlock")
        if self.filter:
            placeholder, pid = (struct.pack("I", n) for n in (seccomp.OWN_PID, os.getpid()))
            self.steps.raw = self.filter.replace(placeholder, pid)
            if _prctl(_SET_SECCOMP, 2, self.program, 0, 0) == 0:
                applied.append("seccomp")
        return applied
