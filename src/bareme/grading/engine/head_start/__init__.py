"""What a template gives the student: code to repair, and data or code that the tests rely on."""
