"""The scores. Arrays go in and frozen results come out; nothing here reads a file or draws."""
