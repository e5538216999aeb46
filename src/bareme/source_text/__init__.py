"""Python and Markdown as text: read, cut and changed, but never run."""
