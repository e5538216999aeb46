"""Bareme's commands in a process that lasts, with workers that last too.

Starting Python, the workers and their pytest takes far longer than grading a small course. So each
process of the suite starts one server, which runs the real command line again and again.
"""

import atexit
import functools
import json
import os
import subprocess
import sys
import tempfile
import threading
import traceback
from pathlib import Path

PATIENCE = 400


def run(arguments, cwd, environment):
    """As `subprocess.run` would, for `bareme ARGUMENTS`."""
    server = _server()
    with tempfile.TemporaryDirectory() as folder:
        request = {"arguments": arguments, "cwd": str(cwd), "env": environment, "out": folder}
        guard = threading.Timer(PATIENCE, server.kill)
        guard.start()
        try:
            print(json.dumps(request), file=server.stdin, flush=True)
            answer = server.stdout.readline()
        finally:
            guard.cancel()
        output = [Path(folder, name).read_text("utf-8", "replace") for name in ("1", "2")]
    if not answer:
        _server.cache_clear()
        raise RuntimeError(f"bareme {arguments} ended its process: {output}")
    return subprocess.CompletedProcess(arguments, int(answer), *output)


@functools.cache
def _server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    environment = os.environ | {"LC_ALL": "C.UTF-8", "PYTHONIOENCODING": "utf-8"}
    server = subprocess.Popen([sys.executable, "-P", __file__], env=environment, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    from bareme.cli import main
    from bareme.grading.batch.worker import workers

    workers.start(2)
    requests, answers = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w")
    nowhere, home = os.open(os.devnull, os.O_RDWR), os.getcwd()
    os.dup2(nowhere, 0)
    stop_workers, workers.stop = workers.stop, lambda: None
    for request in map(json.loads, requests):
        os.chdir(request["cwd"])
        os.environ.clear()
        os.environ.update(request["env"])
        for stream in (1, 2):
            with open(os.path.join(request["out"], str(stream)), "wb") as file:
                os.dup2(file.fileno(), stream)
        code = _exit_code(main, request["arguments"])
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(nowhere, stream.fileno())
        os.chdir(home)
        print(code, file=answers, flush=True)
    stop_workers()


def _exit_code(main, arguments):
    try:
        main(arguments, prog_name="bareme")
    except SystemExit as exit:
        return exit.code or 0
    except Exception:
        traceback.print_exc()
    return 1


if __name__ == "__main__":
    _serve()
