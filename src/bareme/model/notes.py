"""Every kind of note that a report may hold. `tools/generated.py` lists them in the docs."""

from enum import Enum

from bareme.model.report import Location, Note

_FLAG = "flag"  # the teacher is asked to look
_PRIVATE = "private"  # the same, and students never see the note


class NoteKind(Enum):
    """A note's `code` and what it means. Stored reports hold the codes, so none is ever renamed."""

    # Reading a class's download
    LAYOUT = "layout", "How the download is laid out."
    WRAPPER = "wrapper", "The class was found inside a folder."
    ATTACHMENTS = "attachments", "Files beside the students' work are nobody's work."
    STRAY_WORK = (
        "stray-work",
        "A file that is not taken for a student may be someone's work.",
        _FLAG,
    )
    EXPORT_FAILED = "export-failed", "Capytale failed to export some copies.", _FLAG
    CLASS_LIST = "class-list", "The class list has a row that is in doubt.", _FLAG
    TEAMS = "teams", "It is not clear who is in a team.", _FLAG
    PAPERS_ADDED_UP = (
        "papers-added-up",
        "Exercises that look like papers of one exam are added up.",
        _FLAG,
    )

    # Who handed in the work
    ID = "id", "The student's name was respelt to make a file name."
    CLOSE_NAME = (
        "close-name",
        "The file's name is only close to the one that Capytale lists.",
        _FLAG,
    )
    NO_FILE = "no-file", "The platform lists the student, but gives no file.", _FLAG
    TEAM = "team", "The work is a team's."
    LATE = "late", "Canvas marks the submission as late."
    RESUBMITTED = "resubmitted", "A later upload replaces an earlier one.", _FLAG
    ADDED = "added", "The teacher added this work after the download."

    # Which files are graded
    CLUTTER = "clutter", "Files that editors and systems leave were ignored."
    NESTED = "nested", "The work was found inside a folder."
    RENAMED = "renamed", "A file with another name was taken for the expected one."
    CHOSEN = "chosen", "The teacher chose among several files."
    OTHER_VERSION = (
        "other-version",
        "A file was graded for its name, but there is another version.",
        _FLAG,
    )
    SUPPORT_FILE = "support-file", "The teacher's copy of a file was used."
    RESERVED_NAME = "reserved-name", "A file has a name that Python or the tests reserve."
    MODULE_LEFT_OUT = "module-left-out", "A module that the answer needs could not be used.", _FLAG
    DATA_FILES = "data-files", "The student's own data files were given to the code."
    DATA_PATH = "data-path", "The code opens a file by a path that may not exist.", _FLAG
    DATA_LEFT_OUT = "data-left-out", "A data file that the code may need was left out.", _FLAG
    EMPTY = "empty", "No answer was handed in.", _FLAG
    UNTOUCHED = "untouched", "Only the template, or an empty file, was handed in.", _FLAG
    LIMIT = "limit", "The submission is past a limit, and was not read."
    UNREADABLE = "unreadable", "A file could not be read."
    AMBIGUOUS = "ambiguous", "Several different files could be the answer."
    UNMATCHED = "unmatched", "A file could not be matched with an exercise or a question."
    UNKNOWN_FILES = "unknown-files", "A file is not of a kind that is asked for."
    MISPLACED = "misplaced", "The answer seems to be in another file."
    CODE_IN_TEXT = "code-in-text", "Code stands in a text, where it is not run.", _FLAG
    WHICH_PAPER = "which-paper", "Nothing shows which paper a file answers.", _FLAG
    OTHER_PAPER = "other-paper", "A file seems to answer another paper."

    # How a file was read
    ENCODING = "encoding", "The file is not in plain UTF-8."
    LINE_ENDINGS = "line-endings", "The line endings were converted."
    SPACES = "spaces", "No-break or invisible spaces were repaired."
    CURLY_QUOTES = (
        "curly-quotes",
        "Typographic quotes stand where Python needs straight ones.",
        _FLAG,
    )
    ONLINE_TEXT = "online-text", "The code was typed into a web form.", _FLAG
    NOTEBOOK = "notebook", "The code comes from a notebook."
    MAGICS = "magics", "Magic or shell lines were set aside."
    REDEFINED = "redefined", "A name is defined twice, and the last definition counts."
    SYNTAX_ERROR = "syntax_error", "A statement does not compile, and was set aside."
    SET_ASIDE = "set_aside", "A statement outside any function failed, and was set aside."
    NO_HEADING = "no_heading", "A written answer is not under its heading.", _FLAG
    MISSPELT = "misspelt", "A name is close to the one that is asked for."

    # What may have cost points unfairly
    TOO_LARGE = "too_large", "The code is too large or too deeply nested to run.", _FLAG
    NEWER_PYTHON = "newer_python", "The code may need a newer Python.", _FLAG
    NO_SCREEN = "no_screen", "The code opens a window.", _FLAG
    NO_LIBRARY = "no_library", "The code imports a library that the exercise does not have.", _FLAG
    REFUSED = "refused", "The code does something that the sandbox refuses.", _FLAG
    OWN_PATH = "own_path", "The code opens a path of the student's computer.", _FLAG
    SANDBOX_LACKS = "sandbox_lacks", "The code needs something that WebAssembly lacks.", _FLAG
    DISK_FULL = "disk_full", "The disk was full during grading.", _FLAG
    BUSY_MACHINE = "busy_machine", "A test that measures time failed on a busy machine.", _FLAG
    CELLS = "cells", "The notebook earns more when run cell by cell.", _FLAG
    CHANGED_LATER = "changed_later", "A later cell changes what an earlier one made.", _FLAG
    NAME_REUSED = "name-reused", "A name is used again, which hides an earlier answer.", _FLAG
    TRIALS = "trials", "The file's own trials leave something that the checks see.", _FLAG
    KEEPS_STATE = "keeps_state", "A check fails after the others, and passes alone.", _FLAG
    FRESH_COPY = "fresh_copy", "A check was judged on a fresh copy of a data file.", _FLAG
    NOT_LENT = "not_lent", "The reference could not stand in for an earlier mistake.", _FLAG

    # How the checks were counted
    GIVEN = "given", "The student changed given code, and the teacher's version was used."
    GIVEN_CHANGED = (
        "given_changed",
        "The work earns more with the student's version of given code.",
        _FLAG,
    )
    GIVEN_BROKEN = "given_broken", "The student's version of given code fails checks.", _FLAG
    REPAIR = "repair", "The code to repair already passed some checks."
    NOTHING_TO_REPAIR = "nothing_to_repair", "The code to repair already passes every check.", _FLAG
    QUERY = "query", "An SQL answer needs the teacher's judgement.", _FLAG
    ASK_TEACHER = "ask_teacher", "A test asks the teacher to decide.", _PRIVATE
    UNRECORDED = "unrecorded", "A kit has no recorded answer for one of the student's tests."
    UNCONFIRMED = "unconfirmed", "The second run did not confirm a pass.", _FLAG
    TAMPERING = "tampering", "The code changed the test machinery.", _FLAG
    MAY_TAMPER = "may_tamper", "The code uses something that could deceive the checks.", _FLAG

    # The teacher's marks, and regrading
    BONUS = "bonus", "The teacher added points."
    PENALTY = "penalty", "The teacher took points off."
    CHANGED_SINCE_MARKED = (
        "changed_since_marked",
        "The work changed after the teacher marked it.",
        _FLAG,
    )
    OVERTAKEN = "overtaken", "The tests changed after the teacher marked the answer.", _PRIVATE
    MOVED = "moved", "A regrade moved some marks.", _FLAG
    POINTS = "points", "A question's points changed, and the teacher's marks followed.", _FLAG
    DROPPED = "dropped", "Marks were given for a question that is no longer graded.", _FLAG
    EARLIER = "earlier", "The results from before a regrade are kept in another folder.", _FLAG
    UNANSWERED = "unanswered", "Nobody answered an exercise that counts in every mark.", _FLAG

    def __init__(self, code: str, meaning: str, urgency: str = "") -> None:
        self.code, self.meaning = code, meaning
        self.attention = urgency in (_FLAG, _PRIVATE)
        self.for_teacher = urgency == _PRIVATE

    def note(
        self,
        message: str,
        exercise: str | None = None,
        location: Location | None = None,
        *,
        attention: bool = False,
    ) -> Note:
        """Make a note of this kind. `attention` flags one whose kind does not always need it."""
        is_flag = attention or self.attention
        return Note(self.code, message, exercise, location, is_flag, self.for_teacher)
