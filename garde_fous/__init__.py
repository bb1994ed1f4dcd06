"""Checks on the question, on SQL and on the answer, and the engines behind them."""
