"""The one door to the data: a query runs under its role's policy and is logged before it shows."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NoReturn

import garde_fous
from audit.contexte import Contexte
from audit.journal import chaine, journal, reglages
from audit.journal.couts import est_un_fournisseur
from audit.journal.evenements import (
    ORIGINES_INTERNES,
    DemandeRefusee,
    Origine,
    RequeteEchouee,
    RequeteExecutee,
)
from audit.journal.millesime import millesimes
from audit.journal.traces import portee
from data.configuration import Droit, configuration
from data.erreurs import ErreurVigie, Refus
from data.sources import noms_des_sources, source
from data.structure import Structure
from garde_fous.resultat import LIGNES_VUES, Execution, Sondage


def connexion(nom_source: str, role: str) -> "garde_fous.Connexion":
    permise = source(nom_source, role)
    if (reglages := configuration().sources[permise.nom]).tables_a_examiner:
        # Imported here, since it reads through this door.
        from audit.administration.echantillons import rattraper

        rattraper(permise.nom, reglages)
        permise = source(nom_source, role)
    return garde_fous.connecter(permise.base, permise.politique)


def executer(
    contexte: Contexte,
    requete: str,
    *,
    origine: Origine,
    parametres: Mapping[str, Any] | None = None,
    lignes_max: int = 5000,
    annulation: threading.Event | None = None,
    hors_role: "garde_fous.Connexion | None" = None,
) -> Execution:
    """Logs the query, its refusal or its failure before returning or raising.

    `hors_role` lets an administrator sample tables that no policy allows yet.
    """
    role = contexte.utilisateur.role
    reglages.constater(contexte.source)
    if not contexte.source:
        contexte = replace(contexte, source=next(iter(noms_des_sources(role)), ""))
    demande: dict[str, Any] = {
        "origine": origine,
        "sql_propose": requete,
        "parametres": dict(parametres or {}),
    }
    with portee("vigie.requete", contexte):
        try:
            contexte.utilisateur.exiger("administrer" if hors_role else "analyser")
            execution = garde_fous.executer_en_detail(
                lue := hors_role or connexion(contexte.source, role),
                requete,
                parametres=parametres,
                lignes_max=lignes_max,
                annulation=annulation,
            )
        except Refus as refus:
            _inscrire_refus(contexte, refus, **demande)
            raise
        except ErreurVigie as panne:
            echec = RequeteEchouee(code=panne.code, message=panne.message, **demande)
            journal.inscrire(contexte, echec)
            raise
        resultat = execution.resultat
        evenement = RequeteExecutee(
            sql_execute=execution.sql_execute,
            tables=execution.tables,
            colonnes_masquees=tuple(resultat["colonnes_masquees"]),
            colonnes_lues=execution.colonnes_lues,
            lignes=len(resultat["lignes"]),
            lignes_modele=lignes_du_modele(contexte.modele, origine, len(resultat["lignes"])),
            donnees=()
            if origine in ORIGINES_INTERNES
            else millesimes(lue.adresse, execution.tables),
            tronque=resultat["tronque"],
            empreinte_resultat=chaine.empreinte(resultat),
            avertissements=tuple(a.code for a in execution.avertissements),
            duree_ms=round(execution.duree_ms, 2),
            **demande,
        )
        journal.inscrire(contexte, *map(_sondage, execution.sondages), evenement)
    if origine in ("modele", "catalogue") and execution.est_une_liste:
        contexte.listes.append(execution)
    return replace(execution, sondages=())


def lignes_du_modele(modele: str, origine: Origine, lignes: int) -> int:
    """A language model is sent the start of its queries' results, and small columns' values."""
    if not (est_un_fournisseur(modele) and origine in ("modele", "catalogue", "echantillon")):
        return 0
    return 0 if origine == "echantillon" and lignes > LIGNES_VUES else min(lignes, LIGNES_VUES)


def _sondage(sondage: Sondage) -> RequeteExecutee:
    return RequeteExecutee(
        origine="sondage",
        sql_propose="",
        sql_execute=sondage.sql,
        parametres={"1": sondage.valeur} if sondage.valeur else {},
        tables=(sondage.table,),
        colonnes_lues={sondage.colonne: sondage.usage},
        lignes=sondage.lignes,
        empreinte_resultat="",
        duree_ms=round(sondage.duree_ms, 2),
    )


def structure(contexte: Contexte) -> Structure:
    """The tables that the role may read. No row is touched, so no read is logged."""
    reglages.constater(contexte.source)
    return connexion(contexte.source, contexte.utilisateur.role).structure()


def exiger(contexte: Contexte, droit: Droit) -> None:
    """Checks the session and the right now, and logs a refusal."""
    try:
        contexte.utilisateur.exiger(droit)
    except Refus as refus:
        refuser(contexte, refus)


def refuser(contexte: Contexte, refus: Refus) -> NoReturn:
    """Logs a refusal that is not a query's, then raises it."""
    _inscrire_refus(contexte, refus)
    raise refus


def _inscrire_refus(contexte: Contexte, refus: Refus, **demande: Any) -> None:
    evenement = DemandeRefusee(
        code=refus.code,
        message=str(refus),
        tables=getattr(refus, "tables", ()),
        colonnes_masquees=getattr(refus, "colonnes_masquees", ()),
        **demande,
    )
    journal.inscrire(contexte, evenement)
    refus.inscrit = True
