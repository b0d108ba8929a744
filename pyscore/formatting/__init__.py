"""Text and tables, for terminals and files."""
