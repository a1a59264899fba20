"""Why boxes are wrong, what each cause costs, and which post-processing helps."""
