"""Checks a query with sqlglot, then rewrites only its table names."""
