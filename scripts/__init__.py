"""Checks that need public data or a long run. Each takes its input as an argument."""
