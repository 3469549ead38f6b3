"""What each command does with a user's own files."""
