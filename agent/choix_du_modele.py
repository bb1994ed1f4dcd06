"""Which model the environment asks for. Pages import this without loading ADK."""

from audit.couts import MODELE_LOCAL
from data.environnement import variable

LOCAL = MODELE_LOCAL
# For SQL that the analyst wrote.
SANS_MODELE = ""
GEMINI_PAR_DEFAUT = "gemini-3.5-flash"
PREFIXE_OPENAI = "openai/"


def modele_configure() -> str:
    nom = variable("MODEL") or (GEMINI_PAR_DEFAUT if variable("GOOGLE_API_KEY") else LOCAL)
    return LOCAL if nom.lower() == LOCAL else nom
