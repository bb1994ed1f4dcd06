"""The log: its events, their redaction, the store, the chain, retention and erasure."""
