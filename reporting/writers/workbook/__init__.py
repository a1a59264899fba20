"""Excel workbooks: building blocks that know nothing of any report, and in `sheets` one model's sheets."""
