"""Writes to the audit log, by its front door or behind its back."""

from dataclasses import replace

from audit.consultation import recherche
from audit.contexte import Contexte
from audit.journal import journal, stockage, tables, temoin
from audit.journal.entree import en_microsecondes
from audit.journal.evenements import QuestionPosee, ReponseRendue
from garde_fous.acces.utilisateur import Utilisateur

AUDITEUR = Utilisateur("ines", "auditeur")


def contexte(qui="alice", role="analyste", source="ventes", **champs):
    return Contexte(Utilisateur(qui, role), source, **champs)


def inscrire_a(instant, ou, *evenements):
    """Instants must come in order, as they do in a real log."""
    brouillons = [
        replace(b, ligne=b.ligne._replace(instant=en_microsecondes(instant)))
        for b in journal.preparer(ou, evenements)
    ]
    with tables.ecriture() as connexion:
        journal.enchainer(connexion, brouillons)
    temoin.avancer()


def histoire(question, *etapes, statut="repondu", **fin):
    reponse = ReponseRendue(statut=statut, texte="Voilà.", **fin)
    return [QuestionPosee(question=question), *etapes, reponse]


def dernier_evenement():
    return recherche.plus_recente(recherche.FiltreDuJournal()).evenement


def falsifier(*instructions):
    with stockage.moteur().begin() as connexion:
        for instruction in instructions:
            connexion.exec_driver_sql(instruction)
