"""Joins and checks the two sides, once, whatever their formats."""
