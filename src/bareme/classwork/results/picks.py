"""Which file the teacher picked, where a student handed in several that could be the answer."""

from collections.abc import Mapping

from bareme.classwork.results.folder import OutputFolder


def picks_in(folder: OutputFolder) -> dict[str, int]:
    """The teacher's picks, by `Choice.key`, which no other student's files have."""
    return folder.recall("picks", dict[str, int]) or {}


def keep_picks(folder: OutputFolder, picks: Mapping[str, int]) -> None:
    folder.remember("picks", picks)
