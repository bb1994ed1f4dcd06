"""Which model the environment asks for. Pages import this without loading ADK."""

from audit.journal.couts import MODELE_LOCAL
from data.configuration import configuration
from data.environnement import variable

LOCAL = MODELE_LOCAL
# For SQL that the analyst wrote.
SANS_MODELE = ""
GEMINI_PAR_DEFAUT = "gemini-3.8-flash"
PREFIXE_OPENAI = "openai/"


def cle_gemini() -> str:
    """In the order of Google's client."""
    return variable("GOOGLE_API_KEY") or variable("GEMINI_API_KEY")


def modele_configure() -> str:
    nom = variable("MODEL") or (_gemini_par_defaut() if cle_gemini() else LOCAL)
    return LOCAL if nom.lower() == LOCAL else nom


def _gemini_par_defaut() -> str:
    """One that has a price comes first: a budget cannot count any other."""
    tarifes = [nom for nom in configuration().prix if nom.startswith("gemini-")]
    return tarifes[0] if tarifes and GEMINI_PAR_DEFAUT not in tarifes else GEMINI_PAR_DEFAUT
