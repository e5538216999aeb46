"""What runs in a confined process, beside a student's code or the reference.

Starting and serving
    `boot` starts the process, which gives up its rights with `confinement/`. `host` serves the
    worker's requests over a `channel`. `libraries` and `scratch` prepare what it may use.
Loading a program
    `modules` and `on_disk` import its files, as `compiling` compiles them. `scripts` runs one as a
    program, `jupyter` imitates a notebook, and `lending` puts in the reference's functions.
Running tests
    `checks/` runs the teacher's, and `second_run/` confirms them. `testrun` runs the student's own.
    `drawing/` records and compares what turtle and matplotlib draw.
Asking the reference
    `answering` answers a test's calls. To derive checks, `probing` tries calls and `listening`
    tries typed answers, both with `stepping`.
SQL
    `sql/` runs and translates queries.
"""
