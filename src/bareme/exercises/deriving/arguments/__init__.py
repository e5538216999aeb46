"""Makes up the arguments of derived calls.

`samples` finds the teacher's own calls, or has `guessing` choose some from the `palette`. `varying`
then draws many more that keep the samples' `shapes`.
"""
