"""Gaudette (2009): its experiments, claims and figures."""
