"""The sheets of one model's workbook."""
