"""One module per command. Each imports its work inside the function, so `--help` stays quick."""
