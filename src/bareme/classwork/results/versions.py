"""An answer's version: what a page saw of it, which comes back with the teacher's edit.

It ends with the fingerprint of the work. A mark is signed with the one that it is saved under, and
flagged for as long as the work is another. The app's scripts read the first part and the last.
"""


def version_of(assignment: str, revision: int, worth: str, work: str) -> str:
    return f"{assignment}:{revision}:{worth}:{work}"


def worth_in(version: str) -> str:
    return version.split(":")[-2]


def work_in(version: str) -> str:
    return version.rpartition(":")[2]


def without_work(version: str) -> str:
    return version.rpartition(":")[0]


def for_work(version: str, work: str) -> str:
    return f"{without_work(version)}:{work}"
