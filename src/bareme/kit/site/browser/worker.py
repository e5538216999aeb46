"""What worker.js gives Python."""

import json
from typing import Any, Protocol

_dumps = json.dumps  # a student's code may replace the module's


class WebWorker(Protocol):
    def post(self, message: str) -> None:
        """Send JSON to the page. It arrives even while Python is busy."""

    def tick(self, is_on: bool) -> None:
        """Start or stop sending SIGALRM, about a hundred times a second."""

    def memory(self) -> int:
        """The most that Python has ever held, in bytes."""


def post(worker: WebWorker, event: str, **values: Any) -> None:
    worker.post(_dumps({"event": event, **values}))
