"""`python -m layout_report`."""

from layout_report.cli.main import main

main()
