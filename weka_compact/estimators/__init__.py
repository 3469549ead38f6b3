"""The scikit-learn face. The command line never imports it, as scikit-learn is slow to load."""
