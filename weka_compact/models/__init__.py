"""Methods from counts to labels, their explanations and the model file."""
