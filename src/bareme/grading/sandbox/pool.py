"""The sandboxes of a worker, one for each environment."""

from collections.abc import Callable

from bareme.grading.sandbox import choice
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.launcher import Sandbox
from bareme.grading.sandbox.native import NativeSandbox
from bareme.grading.sandbox.wasm.launcher import WasmSandbox
from bareme.support import shortcuts

_MAX_SANDBOXES = 16


def _usual_sandbox(environment: Environment, configures_pytest: bool) -> Sandbox:
    is_wasm = not environment.is_native and choice.uses_wasm()
    return (WasmSandbox if is_wasm else NativeSandbox)(environment, configures_pytest)


_sandboxes: dict[tuple[Environment, bool], Sandbox] = {}
_make_sandbox: Callable[[Environment, bool], Sandbox] = _usual_sandbox


def make_sandboxes_with(factory: Callable[[Environment, bool], Sandbox]) -> None:
    """Use another kind of sandbox, as the browser must, since it cannot start a process."""
    global _make_sandbox
    _make_sandbox = factory


def shared_sandbox(environment: Environment) -> Sandbox:
    """This worker's sandbox for an environment. Those that were not used for longest are closed."""
    configures_pytest = environment.runs_checks and shortcuts.allowed("configure_pytest_once")
    key = environment, configures_pytest
    sandbox = _sandboxes.pop(key, None) or _make_sandbox(environment, configures_pytest)
    _sandboxes[key] = sandbox
    while len(_sandboxes) > _MAX_SANDBOXES:
        _sandboxes.pop(next(iter(_sandboxes))).close()
    return sandbox
