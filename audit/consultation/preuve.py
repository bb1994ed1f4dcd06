"""A signed extract of the log, which can be checked with its public key alone.

It is text: a summary, one event a line, and last the Ed25519 signature of the SHA-256 of the rest.
"""

import hashlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from audit import porte
from audit.consultation import export, recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.consultation.reference import reference
from audit.contexte import Contexte
from audit.journal import chaine, constat, integrite, journal, reglages
from audit.journal.entree import a_plat
from audit.journal.evenements import ExportRealise
from data.erreurs import ErreurVigie
from data.formats import formater_nombre
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur

_EN_TETE = b"# vigie-preuve 1"


def _cle_privee() -> Ed25519PrivateKey:
    """Derived from the log's key: replicas share it, and there is nothing more to back up."""
    return Ed25519PrivateKey.from_private_bytes(
        bytes.fromhex(chaine.signer(chaine.cle(), "preuve"))
    )


def cle_publique(utilisateur: Utilisateur) -> bytes:
    """As PEM."""
    if not chaine.existe():  # The key is made with the first event.
        journal.inscrire(Contexte(utilisateur), ExportRealise(objet="cle", format="pem", lignes=0))
    return (
        _cle_privee()
        .public_key()
        .public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    )


def _nommer(cle: Ed25519PublicKey) -> str:
    return hashlib.sha256(cle.public_bytes_raw()).hexdigest()[:16]


def ecrire(
    contexte: Contexte,
    filtre: FiltreDuJournal,
    flux: IO[bytes],
    progres: Callable[[float], object] | None = None,
) -> int:
    """Verifies the whole log first, and signs only events that it covered. Returns how many."""
    porte.exiger(contexte, "auditer")
    reglages.constater()
    attestation = constat.verifier(progres=progres)
    fin = attestation.dernier.numero if attestation.dernier else 0
    types = Counter(ligne.type for ligne in recherche.parcourir_lignes(filtre, fin))
    criteres = export.criteres(filtre)
    extrait = ExportRealise(objet="preuve", format="txt", lignes=types.total(), details=criteres)
    resume = [
        _("Extrait signé du journal d'audit de Vigie"),
        _("Référence : {reference}").format(reference=reference(contexte.trace)),
        _("Établi le {instant} par {qui}").format(
            instant=datetime.now(UTC).isoformat(timespec="seconds"),
            qui=_en_json(contexte.utilisateur.id),
        ),
        _("Filtres : {filtres}").format(filtres=_en_json(criteres) if criteres else _("aucun")),
        _("Événements : {nombre}").format(nombre=formater_nombre(types.total())),
        *(f"  {type_} : {formater_nombre(nombre)}" for type_, nombre in types.most_common()),
        str(attestation),
        _("Point de contrôle : {point}").format(point=attestation.dernier or _("aucun")),
        _("Clé : {cle}").format(cle=_nommer(_cle_privee().public_key())),
    ]
    condense = hashlib.sha256()
    with export.a_livrer(contexte, extrait, flux) as fichier:
        for ligne in _corps(resume, filtre, fin, types.total()):
            condense.update(ligne)
            fichier.write(ligne)
        fichier.write(b64encode(_cle_privee().sign(condense.digest())) + b"\n")
    return types.total()


def _en_json(valeur: object) -> str:
    """No value can start a line of its own in the summary."""
    return export.en_ligne_json(valeur).decode().rstrip("\n")


def _corps(resume: list[str], filtre: FiltreDuJournal, fin: int, nombre: int) -> Iterator[bytes]:
    yield _EN_TETE + b"\n"
    yield from (f"# {ligne}\n".encode() for ligne in resume)
    for ligne in integrite.authentifier(recherche.parcourir_lignes(filtre, fin)):
        yield export.en_ligne_json(a_plat(ligne))
        nombre -= 1
    if nombre:
        raise ErreurVigie(
            "journal_change",
            _("Le journal a été purgé ou modifié pendant l'écriture de l'extrait."),
            _("Recommencez."),
        )


@dataclass(frozen=True)
class Extrait:
    resume: list[str]
    evenements: int


def verifier(flux: IO[bytes], pem: bytes) -> Extrait:
    """Needs no store and no secret."""
    cle = _lire_la_cle(pem)
    condense, resume, evenements = hashlib.sha256(), [], 0
    ligne = flux.readline()
    if _EN_TETE not in ligne:
        raise _invalide(_("Ce fichier ne commence pas comme un extrait signé de Vigie."))
    if ligne != _EN_TETE + b"\n":
        raise _invalide(
            _("L'extrait a été réenregistré, avec un autre encodage ou d'autres fins de ligne.")
        )
    for suivante in flux:
        condense.update(ligne)
        evenements += ligne.startswith(b"{")
        resume += [ligne[2:].decode(errors="replace").rstrip()] if ligne.startswith(b"# ") else []
        ligne = suivante
    try:
        signature = b64decode(ligne.rstrip(b"\n"), validate=True)
        cle.verify(signature, condense.digest())
    except (ValueError, InvalidSignature):
        if not any(_nommer(cle) in ligne for ligne in resume):
            raise _invalide(_("L'extrait n'a pas été signé avec cette clé.")) from None
        raise _invalide(_("L'extrait a changé depuis sa signature.")) from None
    return Extrait(resume[1:], evenements)


def _lire_la_cle(pem: bytes) -> Ed25519PublicKey:
    # Windows PowerShell's `>` writes UTF-16.
    utf_16 = pem.startswith((b"\xff\xfe", b"\xfe\xff"))
    texte = pem.decode("utf-16" if utf_16 else "utf-8-sig", errors="replace")
    try:
        if isinstance(cle := serialization.load_pem_public_key(texte.encode()), Ed25519PublicKey):
            return cle
    except (ValueError, UnsupportedAlgorithm):
        pass
    raise ErreurVigie(
        "cle_invalide",
        _("Ce fichier n'est pas une clé publique Ed25519."),
        _("Donnez ce qu'écrit vigie audit cle, sur le serveur qui a signé l'extrait."),
    )


def _invalide(cause: str) -> ErreurVigie:
    return ErreurVigie(
        "preuve_invalide", cause, _("Ne vous y fiez pas : demandez le fichier d'origine et sa clé.")
    )
