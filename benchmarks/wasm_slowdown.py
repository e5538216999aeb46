"""Time small loads natively and in WebAssembly: `python benchmarks/wasm_slowdown.py`.

The sandbox's SLOWDOWN must be at least the largest ratio, on the fastest Python that teachers have.
"""

import statistics

from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.pool import make_sandboxes_with
from bareme.grading.sandbox.session import Payload, Session
from bareme.grading.sandbox.wasm.launcher import WasmSandbox
from bareme.model.definition import Limits
from bareme.protocol.messages import SourceModule

LOADS = {
    "loop": "for i in range(3_000_000): n = i * i % 7",
    "calls": "f = lambda n: n if n < 2 else f(n - 1) + f(n - 2); f(30)",
    "large integers": "(3**200_000) ** 3; pow(7, 2**2000 + 1, 2**2200 + 1)",
    "64-bit integers": "for i in range(1_500_000): n = (i * 6364136223846793005) % (2**61 - 1)",
    "floats": "for i in range(1_000_000): math.sin(i) * math.sqrt(i)",
    "sorting": "sorted([random.random() for _ in range(400_000)])",
    "strings as keys": "d = {}\n    for i in range(800_000): d[str(i % 5000) + 'x'] = i",
    "searching a list": "items = list(range(40_000)); [-1 in items for _ in range(600)]",
    "searching a string": "text = 'a' * 10**7; [text.count('b') for _ in range(40)]",
    "patterns": "re.findall('(a|b)*c', 'ab' * 1500)",
    "exceptions": "for i in range(10**5):\n        try: int('x')\n        except ValueError: pass",
}
PROGRAM = """
import math, random, re, time
def load():
    {load}
def seconds():
    started = time.clock_gettime(time.CLOCK_MONOTONIC)  # the only clock that is not slowed
    load()
    return time.clock_gettime(time.CLOCK_MONOTONIC) - started
"""


def main() -> None:
    make_sandboxes_with(WasmSandbox)
    limits = Limits(cpu_seconds=60)
    for name, load in LOADS.items():
        text, native = PROGRAM.format(load=load), {}
        exec(text, native)
        payload = Payload((SourceModule("loads.py", text, False, text),), {})
        guest = Session(Environment(), limits).begin(payload, Budget.of(limits))
        # In turns, since a machine's speed drifts.
        pairs = [
            (guest.request("call", "loads", "seconds", ()), native["seconds"]()) for _ in range(7)
        ]
        print(f"{name:<20}{statistics.median(inside / here for inside, here in pairs):.1f}x")


if __name__ == "__main__":
    main()
