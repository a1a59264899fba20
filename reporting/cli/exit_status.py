"""What the commands exit with."""

REGRESSION, BAD_INPUT, CRASHED, INTERRUPTED = 1, 2, 3, 130
