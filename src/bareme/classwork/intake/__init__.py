"""From what teachers really have (folders, zips, platform downloads) to clean submissions."""

from bareme.classwork.intake.source import (
    Intake,
    UnreadSubmission,
    find_submissions,
    read_submission,
)

__all__ = ["Intake", "UnreadSubmission", "find_submissions", "read_submission"]
