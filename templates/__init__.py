"""HTML, CSS and JavaScript, inlined when a report is rendered."""
