"""What a teacher gives out: the students' kit, and the Gradescope autograder."""
