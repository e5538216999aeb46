"""Changes an exercise as a teacher thinks of it. Each change gives new files, and writes nothing.

`settings` shows an exercise as a form, and `changing` carries out what was changed in it.
`arrivals` brings imports into a course, through `updating/` if the exercise is there already.
"""
