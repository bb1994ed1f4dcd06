"""Killable processes that check and run queries, and the pool that keeps them."""
