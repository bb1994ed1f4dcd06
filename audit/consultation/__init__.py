"""What an auditor reads: search, overview, access, alerts, review, exports and proofs."""
