"""Checks that the bridge changes nothing: exported folds, repeated by another route to WEKA."""
