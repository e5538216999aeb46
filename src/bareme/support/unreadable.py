"""The reasons why a file from outside is not read."""

from bareme.support.i18n import _


class Unreadable(Exception):
    """A file cannot be read. The message is the cause, worded to follow its name and a colon."""


def too_large(limit: int) -> Unreadable:
    return Unreadable(_("it is over the size limit of {size} MB").format(size=limit // 1_000_000))


def too_many_files(limit: int) -> Unreadable:
    return Unreadable(_("it is over the limit of {count} files").format(count=limit))
