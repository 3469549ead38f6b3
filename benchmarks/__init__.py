"""Speed and accuracy beside peers, each as a ratio within one run."""
