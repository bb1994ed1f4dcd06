"""Turns the files that offices save into tables of a DuckDB source.

`lecture` finds a file's format and reads it as a grid of text. `disposition` and `hors_donnees`
find the table in that grid, `typage` types each column from all its values, and `depot` writes
the result.
"""
