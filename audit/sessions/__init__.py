"""The sessions that the store keeps and the log records. `garde_fous.acces` says who is who."""
