"""Study files, which also serve as examples, and the estimators that they name."""
