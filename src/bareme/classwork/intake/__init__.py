"""From what teachers really have (folders, zips, platform downloads) to clean submissions."""

from bareme.classwork.intake.source import Entry, Intake, find_submissions, read_submission

__all__ = ["Entry", "Intake", "find_submissions", "read_submission"]
