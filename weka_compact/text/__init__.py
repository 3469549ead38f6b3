"""From text to sparse document-by-term counts."""
