"""Running a program against typed answers, and comparing what it prints with a dialogue."""
