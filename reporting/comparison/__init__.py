"""Compares models: the API, its findings, and what its writers read."""
