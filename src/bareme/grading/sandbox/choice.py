"""Whether the kernel confines students' code here, or WebAssembly must."""

import os
import sys
from functools import cache

from bareme.grading.sandbox.wasm import component
from bareme.support.errors import UserError
from bareme.support.i18n import _

SWITCH = "BAREME_SANDBOX"


def asked() -> str:
    """The sandbox that the user asked for: `wasm`, `native`, or nothing."""
    value = os.environ.get(SWITCH, "")
    if value not in ("", "wasm", "native"):
        message = _("{variable} must be wasm or native, not {value}.")
        raise UserError(message.format(variable=SWITCH, value=value))
    return value


@cache
def _kernel_confines() -> bool:
    if sys.platform != "linux":
        return sys.platform == "emscripten"  # a browser confines the whole of Bareme
    from bareme.confined.confinement import linux

    return linux.can_confine()


def relies_on_kernel() -> bool:
    """Does the kernel confine students' code? If not, running it natively takes `--trust`."""
    return asked() != "wasm" and _kernel_confines()


def uses_wasm() -> bool:
    """Does WebAssembly confine the exercises that can run in it?"""
    if relies_on_kernel() or asked() == "native":
        return False
    return component.is_in_this_package() and not component.missing_projects()
