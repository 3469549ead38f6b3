"""Compact features for sentiment analysis, learnt by WEKA."""

__version__ = "0.1.0"
