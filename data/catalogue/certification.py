"""Questions that an administrator promoted. They have a file of their own, which Vigie writes."""

from pathlib import Path

import tomlkit
from filelock import FileLock

from data.catalogue.modele import Catalogue
from data.catalogue.mots import identifiant, mots_de
from data.environnement import dans_le_dossier
from data.erreurs import ErreurConfiguration, Refus
from data.fichiers import lire_texte, remplacer_texte
from data.langue import _
from data.sources import source
from data.validation import charger


def fichier_certifiees(nom_source: str) -> Path:
    return dans_le_dossier(f"sources/{nom_source}/certifiees.toml")


def ajouter_question_certifiee(nom_source: str, question: str, sql: str) -> str:
    """Returns the question's name. Certifying the same wording again replaces its SQL."""
    if not mots_de(question) or not sql.strip():
        raise Refus(
            "question_vide",
            _("Une question certifiée demande un texte et une requête."),
            _("Complétez les deux, puis recommencez."),
        )
    fichier = fichier_certifiees(source(nom_source).nom)
    try:
        fichier.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(fichier.with_suffix(".lock")):
            existe = fichier.exists()
            connues = charger(Catalogue, fichier).questions if existe else {}
            nom = identifiant(question)[:60] or "question"
            while nom in connues and mots_de(connues[nom].formulations.tous()[0]) != mots_de(
                question
            ):
                nom += "_bis"
            document = tomlkit.parse(lire_texte(fichier) if existe else "format = 1\n")
            questions = document.setdefault("questions", tomlkit.table(is_super_table=True))
            questions[nom] = {"formulations": [question.strip()], "sql": sql.strip()}
            remplacer_texte(fichier, tomlkit.dumps(document))
    except OSError as cause:
        raise ErreurConfiguration(
            _("Impossible d'écrire {fichier} : {cause}.").format(
                fichier=fichier, cause=cause.strerror
            ),
            _("Vérifiez son chemin et ses droits d'accès."),
        ) from cause
    return nom
