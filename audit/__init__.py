"""The audited door to the data, and the store, search, review, exports and costs behind it."""
