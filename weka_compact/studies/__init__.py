"""Studies: datasets, methods and folds, run into results that are kept, compared and judged."""
