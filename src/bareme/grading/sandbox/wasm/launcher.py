"""Starting a sandbox's machine, with the folders that its instances see."""

import json
import os
import subprocess
from pathlib import Path

from bareme.grading.sandbox.environment import time_zones_folder
from bareme.grading.sandbox.launcher import Sandbox, start_python
from bareme.grading.sandbox.process import Process, Spawned
from bareme.grading.sandbox.wasm import component, interface
from bareme.grading.sandbox.wasm.instance import Instance
from bareme.support import packages


class WasmSandbox(Sandbox):
    _machine: Spawned | None = None

    def get_ready(self) -> None:
        self._running_machine()

    def _launch(self) -> Process:
        return Instance(self._running_machine, self.environment)

    def _running_machine(self) -> Spawned:
        if self._machine is None or self._machine.has_ended:
            self._machine = Spawned(self._start_machine(), may_start_programs=False)
        return self._machine

    def _start_machine(self) -> "subprocess.Popen[bytes]":
        environment, root = self.environment, Path(self.workspace.root, "guest")
        libraries = []
        if not root.exists():  # otherwise an earlier machine has had them compiled
            interface.lay_out(root)
            libraries = environment.packages_beyond_tools()
            versions = (path for path in environment.packages() if path.endswith(".dist-info"))
            packages.copy_without_compiled_code(
                {*libraries, *versions}, interface.on_disk(root, interface.LIBRARIES)
            )
        settings = interface.GuestSettings(
            packages=list(map(os.path.basename, environment.packages())),
            preload=list(environment.preload),
            configures_pytest=self._configures_pytest,
            compiles=bool(libraries),
        )
        given = {"path": str(component.ready()), "mounts": self._mounts(root), "settings": settings}
        folders = component.PACKAGE.parent, Path(packages.location("wasmtime")).parent
        return start_python(
            ["-m", "bareme.grading.sandbox.wasm.machine", json.dumps(given)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))},
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def _mounts(self, root: Path) -> list[tuple[str, str, bool]]:
        """Each folder that the guest sees, its path there, and whether it may be written.

        No folder that may be written holds another: the guest could put a link in its place, which
        the next instance would be given.
        """
        workspace = self.workspace
        mounts = [
            (str(root), interface.ROOT, False),
            (str(interface.on_disk(root, interface.LIBRARIES)), interface.LIBRARIES, False),
            (workspace.folder, interface.WORK, True),
            (self.environment.shared_folder or workspace.temporary, interface.TEMPORARY, True),
            (workspace.home, interface.HOME, True),
            (workspace.home, interface.DEVICES, True),  # for /dev/null, which is an ordinary file
        ]
        zones = time_zones_folder()
        return [*mounts, (zones, interface.TIME_ZONES, False)] if zones else mounts

    def _end_parent(self) -> None:
        if self._machine and not self._machine.has_ended:
            self._machine.end()
