"""Writes the log, or a filtered part of it, as a stream. The export is logged first."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from io import BytesIO
from typing import IO, Any, Literal

from audit import porte
from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.consultation.reference import empreinte
from audit.contexte import Contexte
from audit.journal import journal, reglages
from audit.journal.entree import a_plat
from audit.journal.evenements import ExportRealise
from data import tableur
from garde_fous.acces.utilisateur import Utilisateur

Format = Literal["csv", "xlsx", "jsonl"]
TYPES_MIME: dict[Format, str] = {
    "csv": tableur.TYPE_CSV,
    "xlsx": tableur.TYPE_XLSX,
    "jsonl": "application/x-ndjson",
}
# An event's other fields go in `details`, as JSON.
COLONNES = (
    *("id", "instant_utc", "type", "utilisateur", "role", "demo", "source", "question", "statut"),
    *("code", "message", "texte", "sql_propose", "sql_execute", "tables", "colonnes_masquees"),
    *("lignes", "duree_ms", "cout", "modele", "politique", "conversation", "trace"),
    *("point_de_controle", "details"),
)
# Unicode's own line breaks, which some readers split on.
_SAUTS = {point: f"\\u{point:04x}" for point in (0x85, 0x2028, 0x2029)}
_en_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def _en_lignes(evenements: Iterable[dict[str, Any]]) -> Iterator[list[Any]]:
    for champs in evenements:
        champs["instant_utc"] = champs.pop("instant").removesuffix("+00:00")[:19]
        for liste in ("tables", "colonnes_masquees"):
            champs[liste] = ", ".join(map(str, champs.get(liste) or ()))
        ligne = [champs.pop(colonne, None) for colonne in COLONNES[:-1]]
        details = {
            nom: valeur for nom, valeur in champs.items() if valeur not in ("", [], {}, None)
        }
        yield [*ligne, _en_json(details) if details else None]


def criteres(filtre: FiltreDuJournal) -> dict[str, Any]:
    return {nom: valeur for nom, valeur in asdict(filtre).items() if valeur}


def en_ligne_json(valeur: object) -> bytes:
    texte = _en_json(valeur)
    if any(chr(point) in texte for point in _SAUTS):
        texte = texte.translate(_SAUTS)
    return f"{texte}\n".encode(errors="replace")


def exporter(
    auditeur: Utilisateur, filtre: FiltreDuJournal, format_: Format, flux: IO[bytes]
) -> int:
    """Oldest event first. Returns how many it wrote."""
    contexte = Contexte(auditeur)
    annonce, dernier = _annoncer(contexte, filtre, format_)
    journal.inscrire(contexte, annonce)
    _ecrire(filtre, dernier, format_, flux)
    return annonce.lignes


def fichier(contexte: Contexte, filtre: FiltreDuJournal, format_: Format) -> bytes:
    """Made whole before it leaves, so that the log has its hash."""
    annonce, dernier = _annoncer(contexte, filtre, format_)
    _ecrire(filtre, dernier, format_, flux := BytesIO())
    return livrer(contexte, annonce, flux.getvalue())


def livrer(contexte: Contexte, annonce: ExportRealise, octets: bytes) -> bytes:
    """Logs a file with its hash, by which it can be recognised later."""
    journal.inscrire(contexte, annonce.model_copy(update={"empreinte_fichier": empreinte(octets)}))
    return octets


def _annoncer(
    contexte: Contexte, filtre: FiltreDuJournal, format_: Format
) -> tuple[ExportRealise, int]:
    porte.exiger(contexte, "auditer")
    reglages.constater()
    nombre, dernier = recherche.compter(filtre)
    details = criteres(filtre)
    return ExportRealise(objet="journal", format=format_, lignes=nombre, details=details), dernier


def _ecrire(filtre: FiltreDuJournal, dernier: int, format_: Format, flux: IO[bytes]) -> None:
    evenements = map(a_plat, recherche.parcourir_lignes(filtre, dernier))
    if format_ == "jsonl":
        flux.writelines(map(en_ligne_json, evenements))
    else:
        ecrire = tableur.ecrire_csv if format_ == "csv" else tableur.ecrire_xlsx
        ecrire(flux, COLONNES, _en_lignes(evenements))
