"""Derives draft checks from a reference solution, which only ever runs confined.

`strengthening` and `additions` are the ways in. For each question, `question` derives one of two
things: calls (`cases`, with values from `arguments/`) or typed answers (`dialogues/`). Both try
many on the reference through a `probe`, keep a few with `selection`, and become tests in `writing`.
For SQL, `sql/` derives a hidden database instead.
"""
