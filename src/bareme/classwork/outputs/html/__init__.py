"""The class page and the students' pages."""
