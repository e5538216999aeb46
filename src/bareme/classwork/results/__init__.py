"""An output folder: the last run, the teacher's marks and the class list."""
