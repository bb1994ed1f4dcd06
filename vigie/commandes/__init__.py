"""One module per command. Each imports its work inside the function, so `--help` stays quick."""

from contextlib import suppress

from data.environnement import charger_env
from data.erreurs import ErreurConfiguration

# Help is translated on import, and `.env` may set the language. The command reports a broken one.
with suppress(ErreurConfiguration):
    charger_env()
