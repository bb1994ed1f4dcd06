"""The audited door to the data, the log behind it, and what auditors and administrators do."""
