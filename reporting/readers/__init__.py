"""One module a format, each turning its files into a `Source`."""
