"""report.html, the page views and the notebook display."""
