"""The runner: folds in parallel, kept on disk so that a run resumes."""
