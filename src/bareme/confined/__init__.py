"""What runs in a confined process, beside a student's code or the reference."""
