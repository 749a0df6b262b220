"""Files and frames as tables, and tables as files."""
