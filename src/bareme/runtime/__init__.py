"""What runs in the student's process, and the protocol to it. Standard library only."""
