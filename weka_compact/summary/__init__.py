"""From reviews to an answer: which groups are worst, which changed, and what people say."""
