"""An exercise of pyodide-mkdocs-theme (CodEx): one file, cut into named sections, and its page."""

from bareme.importers.pyodide.exercise import read
from bareme.importers.pyodide.sections import SECTION

__all__ = ["SECTION", "read"]
