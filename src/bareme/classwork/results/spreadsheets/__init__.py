"""The tables that teachers keep in a spreadsheet: their marks and their class list."""
