"""What changed between two models on one truth, whether it counts, and why."""
