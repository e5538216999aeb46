"""What runs in the student's browser, under Pyodide. `requests` is where the page comes in."""
