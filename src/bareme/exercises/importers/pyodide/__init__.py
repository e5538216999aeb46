"""An exercise of pyodide-mkdocs-theme (CodEx): one file, cut into named sections, and its page."""

from bareme.exercises.importers.pyodide.exercise import read
from bareme.exercises.importers.pyodide.sections import SECTION

__all__ = ["SECTION", "read"]
