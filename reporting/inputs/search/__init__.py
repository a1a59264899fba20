"""The search for the reading under which the predictions fit the truth."""
