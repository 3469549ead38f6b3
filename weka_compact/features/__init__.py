"""From counts to the rows that a learner sees."""
