"""How wasmtime is set up. A component only loads into an engine like the one that compiled it."""

import wasmtime
from wasmtime import _ffi

_CALL_STACK = 48 << 20
"""With the default, `functools.cache` crashes at a depth of 450. Windows commits all of it."""
THREAD_STACK = _CALL_STACK + (8 << 20)


def make_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.max_wasm_stack = _CALL_STACK
    # It must not be the smaller of the two, although we make no asynchronous call.
    _ffi.wasmtime_config_async_stack_size_set(config.ptr(), THREAD_STACK)
    return wasmtime.Engine(config)
