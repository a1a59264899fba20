"""One package a format. Writers compute no score."""
