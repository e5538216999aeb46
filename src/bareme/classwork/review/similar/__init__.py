"""Finds the pairs of students who share what the rest of the class does not.

`pairs` leads the search. Each piece of work is reduced to an `outline`, and then to `traits`, of
which those that the teacher has `given` are dropped. `ranking` scores pairs by the rare traits that
they share, and `passages` finds the lines to show.
"""
