import sys
from pathlib import Path

# Streamlit puts a page's folder on the path when it runs that page as the main script, and
# `pages/audit.py` would then hide the `audit` package.
if (_dossier := str(Path(__file__).parent)) in sys.path:
    sys.path.remove(_dossier)
