"""Typesets the synthetic documents, recording a box for everything it draws."""
