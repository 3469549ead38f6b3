"""What an analyst does with their own files: evaluate, train and predict."""
