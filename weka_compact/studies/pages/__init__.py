"""The blocks that any study gets: its verdicts, claims and tables."""
