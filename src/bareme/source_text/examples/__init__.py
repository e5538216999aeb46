"""Bare asserts and doctests, turned into pytest tests. Nothing here runs any of the code.

`steps` and `doctests` read a teacher's text as a script, and `testing` tells its tests from its
solution. `selection` finds the set-up that each example needs, from what `solution` knows of the
code under test. `writing` makes the test file, and `graders` does all of that for the files of a
grader's folder. The set-up is found by reading, since a grader is converted as its course is
loaded, when no code may run. Whoever uses the tests then runs them on the reference.
"""
