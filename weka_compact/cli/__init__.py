"""Arguments, progress, messages and exit codes."""
