"""The report of a result folder: verdicts, claims, tables and figures."""
