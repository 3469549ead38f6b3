"""Aue and Gamon (2005): its experiments, and their summary as tables and claims."""
