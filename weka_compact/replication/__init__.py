"""The papers' experiments and values as data, and the verdicts on them."""
