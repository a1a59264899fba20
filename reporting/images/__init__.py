"""Finds, measures and prepares page images."""
