"""Splits, measures, intervals and significance tests."""
