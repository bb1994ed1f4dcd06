"""Spots personal data: by its values a column starts masked, by its name it is only proposed."""

import re
from collections.abc import Sequence

from data.importation.vocabulaire import mots_du_nom
from data.structure import Table

COURRIEL = r"[\w.+'-]@[\w-]+\.[\w.-]*\w"
_VALEURS = re.compile(
    rf"""{COURRIEL}
    | (?<![\w.,+-]) 0[1-9] (?:[ .-]?\d\d){{4}} (?![\w,]\d|\w)
    | (?<![\w.,+-]) 0[1-9]\d\d (?:[ .]\d\d\d){{2}} (?!\w)
    | (?<![\w.,]) (?:\+|0033\ ?)[1-9] (?:[ ()-]{{0,2}}\d){{8,13}} (?![\w.,]\d|\w)
    | \+33 (?:\.?\d){{9}}
    | \(\d{{3}}\)\ ?\d{{3}}-\d{{4}}
    | \b[A-Za-z]{{2}}\d\d (?:[ -]?[A-Z\d]{{4}}) (?:[ -]?\d{{4}}) (?:[ -]?[A-Z\d]){{4,22}} \b""",
    re.VERBOSE,
)
_TELEPHONE = r"\b(tel|telephone|phone|fax|mobile|portable|gsm)\d?\b"
_CONTACT = re.compile(rf"{_TELEPHONE}|\b(e?mail|mel|courriel|iban)\d?\b")
_PERSONNES = (
    "client|salarie|employe|agent|patient|eleve|etudiant|contact|adherent|usager|responsable"
    "|vendeur|commercial|collaborateur|candidat|famille|usage|complet|titulaire|dirigeant"
    "|customer|employee|user|full|first|last|middle|family|given"
)
_PERSONNE = re.compile(
    rf"""^(nom|name|client|salarie|employe|patient|contact|responsable|titulaire)(\ \d+)?$
    | \b(prenoms?|patronyme|surname|(first|last|full|user)name|naissance|birth\w*|nir|ssn|rib)\b
    | \b(adresse|address|securite\ sociale|passeport|passport|mot\ de\ passe|password)\b
    | \bnom\ (d[eu]?\ )?(la?\ )?({_PERSONNES})e?s?\b | \b({_PERSONNES})\ (name|nom)\b""",
    re.VERBOSE,
)
# Low, since such columns are often half filled with `aucun` or badly typed values.
_PART_SENSIBLE = 0.2
_LONGUEUR_LUE = 2000


def nom_personnel(nom: str) -> bool:
    mots = mots_du_nom(nom)
    return bool(_PERSONNE.search(mots) or _CONTACT.search(mots))


def colonnes_a_examiner(tables: Sequence[Table]) -> list[str]:
    """In a database, most tables have a `name`: it counts only in one that is about people."""
    proposees = []
    for table in tables:
        noms = [colonne.nom for colonne in table.colonnes if nom_personnel(colonne.nom)]
        de_personnes = len(noms) > 1 or re.search(_PERSONNES, mots_du_nom(table.nom))
        if not table.vue:
            gardes = [n for n in noms if de_personnes or mots_du_nom(n) not in ("nom", "name")]
            proposees += [f"{table.nom}.{nom}" for nom in gardes]
    return proposees


def valeur_personnelle(valeur: str) -> bool:
    """Holds an e-mail address, a phone number or an IBAN."""
    return bool(_VALEURS.search(" ".join(valeur[:_LONGUEUR_LUE].split())))


def valeurs_personnelles(nom: str, echantillon: Sequence[str]) -> bool:
    # Under such a name, nine digits are a number that a spreadsheet stripped of its zero.
    telephone = re.search(_TELEPHONE, mots_du_nom(nom))
    trouvees = sum(
        valeur_personnelle(valeur)
        or bool(telephone and re.fullmatch(r"\+?[ ().-]*(\d[ ().-]*){8,15}", valeur))
        for valeur in echantillon
    )
    return trouvees > 0 and trouvees >= _PART_SENSIBLE * len(echantillon)
