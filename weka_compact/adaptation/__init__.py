"""Moving a classifier to a new domain (Aue and Gamon 2005; thesis section 7.3)."""
