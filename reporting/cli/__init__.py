"""The `layout-report` command."""
