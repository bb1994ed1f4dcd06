"""Declares that the log went back on purpose, as when a backup is restored."""

from audit import porte
from audit.contexte import Contexte
from audit.journal import constat, integrite, journal
from audit.journal.evenements import JournalRestaure
from data.erreurs import ErreurVigie
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur


def exiger_un_motif(motif: str) -> str:
    if not motif.strip():
        raise ErreurVigie(
            "motif_absent", _("Le motif est vide."), _("Dites pourquoi, en une phrase.")
        )
    return motif.strip()


def declarer(administrateur: Utilisateur, motif: str) -> JournalRestaure:
    """It excuses a lost end and nothing else: what remains must verify."""
    contexte = Contexte(administrateur)
    porte.exiger(contexte, "administrer")
    motif = exiger_un_motif(motif)
    if not (perdu := integrite.point_perdu()):
        raise ErreurVigie(
            "rien_a_declarer",
            _("Le journal n'a rien perdu depuis son dernier point de contrôle."),
            _("Il n'y a pas de restauration à déclarer."),
        )
    integrite.verifier(restaure=True)
    evenement = JournalRestaure(motif=motif, dernier=perdu.numero, sceau=perdu.sceau)
    journal.inscrire(contexte, evenement)
    constat.oublier()
    return evenement
