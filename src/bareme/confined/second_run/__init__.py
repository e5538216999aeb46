"""The second run: tests in one confined process, and the student's code in another.

It only tells whether a pass can be believed. So it must be unforgeable, and need not be faithful:
do not widen it to win a rare case, which then goes to the teacher.
"""
