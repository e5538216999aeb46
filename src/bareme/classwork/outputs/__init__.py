"""Views of the reports: files, pages and the terminal."""
