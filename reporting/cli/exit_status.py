"""What the commands exit with."""

REGRESSION, BAD_INPUT = 1, 2
