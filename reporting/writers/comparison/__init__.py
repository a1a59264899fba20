"""The outputs of a comparison and of a weekly summary."""
