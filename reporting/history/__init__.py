"""Stored runs, and the weekly summary of them."""
