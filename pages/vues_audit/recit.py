"""Tells an event in words, for the lists and the timeline."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

from markupsafe import Markup

from audit.journal import evenements as ev
from audit.journal.entree import EvenementIllisible
from data.formats import formater_nombre
from data.langue import _, ngettext
from data.politique import Politique
from pages.vues_audit import libelles
from pages.vues_audit.balises import euros, pastille, pastille_de
from pages.vues_audit.libelles import Ton, nom


@dataclass(frozen=True)
class Recit:
    symbole: str
    ton: Ton = "neutre"
    texte: str = ""
    sql: str = ""
    pastilles: list[Markup] = field(default_factory=list)
    # Short facts, shown on one line.
    faits: list[str] = field(default_factory=list)
    # Named values, shown one a line.
    champs: list[tuple[str, str]] = field(default_factory=list)


def duree(millisecondes: float) -> str:
    if not millisecondes:
        return ""
    if millisecondes >= 1000:
        return formater_nombre(round(millisecondes / 1000, 1), "s")
    return formater_nombre(max(round(millisecondes), 1), "ms")


def _lignes(nombre: int) -> str:
    message = ngettext("{nombre} ligne", "{nombre} lignes", nombre)
    return message.format(nombre=formater_nombre(nombre))


def masques(colonnes: Iterable[str]) -> list[Markup]:
    return [pastille(colonne, "masque", "visibility_off") for colonne in colonnes]


def regle(code: str, ton: Ton = "mauvais") -> Markup:
    return pastille(nom(libelles.CODES, code), ton, "block")


def _en_mots(valeur: Any) -> str:
    if isinstance(valeur, dict):
        return ", ".join(f"{cle} = {texte}" for cle, texte in _champs(valeur))
    if isinstance(valeur, list):
        return " ; ".join(map(_en_mots, valeur))
    return (_("oui") if valeur else _("non")) if isinstance(valeur, bool) else str(valeur)


def _champs(valeurs: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        (nom(libelles.CHAMPS, cle), _en_mots(v))
        for cle, v in valeurs.items()
        if v not in (None, "", [], {})
    ]


def _parametres(valeurs: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(f":{cle}", _en_mots(valeur)) for cle, valeur in valeurs.items()]


def regles(politique: Politique) -> list[tuple[str, str]]:
    filtres = (f"{table} : {filtre}" for table, filtre in politique.filtres_lignes.items())
    return [
        (_("Tables"), ", ".join(politique.tables)),
        (_("Colonnes masquées"), ", ".join(politique.colonnes_masquees)),
        (_("Filtres de lignes"), "\n".join(filtres)),
        (_("Tables laissées entières"), ", ".join(politique.tables_entieres)),
    ]


def provenance(requete: ev.RequeteExecutee) -> list[tuple[str, str]]:
    """What a query read: its columns by use, and the version of the data."""
    lues = requete.colonnes_lues or {}
    champs = [
        (_(libelle), ", ".join(colonne for colonne in lues if lues[colonne] == usage))
        for usage, libelle in libelles.USAGES.items()
    ]
    for millesime in requete.donnees:
        date = millesime.get("date", "").replace("T", " ").replace("+00:00", " UTC")
        version = [millesime.get("table"), millesime.get("fichier"), date]
        champs.append((_("Données"), " · ".join(filter(None, version))))
        champs.append(("SHA-256", millesime.get("sha256", "")))
    return champs


@singledispatch
def raconter(evenement: ev.Evenement) -> Recit:
    return Recit("delete")


@raconter.register
def _question(question: ev.QuestionPosee) -> Recit:
    return Recit("chat_bubble", "info", question.question)


@raconter.register
def _modele(appel: ev.ModeleAppele) -> Recit:
    faits = [*filter(None, [appel.version]), duree(appel.duree_ms)]
    if appel.jetons_entree or appel.jetons_sortie:
        jetons = _(
            "Jetons : {entree} en entrée (dont {cache} en cache), {sortie} en sortie, "
            "{reflexion} de réflexion"
        ).format(
            entree=formater_nombre(appel.jetons_entree),
            cache=formater_nombre(appel.jetons_cache),
            sortie=formater_nombre(appel.jetons_sortie),
            reflexion=formater_nombre(appel.jetons_reflexion),
        )
        faits += [jetons, euros(appel.cout or 0, appel.cout is None)]
    if appel.lignes_envoyees:
        faits.append(
            _("Transmis au modèle : {lignes}").format(lignes=_lignes(appel.lignes_envoyees))
        )
    erreur = [regle(appel.erreur)] if appel.erreur else []
    return Recit("neurology", "mauvais" if erreur else "neutre", pastilles=erreur, faits=faits)


@raconter.register
def _outil(appel: ev.OutilAppele) -> Recit:
    outil = pastille_de(libelles.OUTILS, appel.outil)
    return Recit("build", pastilles=[outil], champs=_champs(appel.arguments))


@raconter.register
def _requete(requete: ev.RequeteExecutee) -> Recit:
    return Recit(
        "database",
        "bon",
        sql=requete.sql_propose or requete.sql_execute,
        pastilles=[
            *masques(requete.colonnes_masquees),
            *(pastille(nom(libelles.CODES, code), "attention") for code in requete.avertissements),
        ],
        faits=[
            nom(libelles.ORIGINES, requete.origine),
            ", ".join(requete.tables),
            _lignes(requete.lignes),
            _("résultat coupé") if requete.tronque else "",
            duree(requete.duree_ms),
        ],
        champs=_parametres(requete.parametres),
    )


@raconter.register
def _refus(refus: ev.DemandeRefusee | ev.RequeteEchouee) -> Recit:
    origine = nom(libelles.ORIGINES, refus.origine) if refus.origine else ""
    return Recit(
        "block",
        "mauvais",
        refus.message,
        refus.sql_propose,
        [regle(refus.code), *masques(getattr(refus, "colonnes_masquees", ()))],
        [origine, ", ".join(getattr(refus, "tables", ()))],
        _parametres(refus.parametres),
    )


@raconter.register
def _retenue(retenue: ev.ReponseRetenue) -> Recit:
    suite = _("Le modèle a été invité à se corriger.") if not retenue.definitive else ""
    return Recit(
        "front_hand",
        "attention",
        retenue.texte,
        pastilles=[regle(retenue.code, "attention")],
        faits=[_("L'analyste n'a pas vu ce texte."), suite],
        champs=[(_("En cause"), " ; ".join(retenue.elements))] if retenue.elements else [],
    )


@raconter.register
def _reponse(reponse: ev.ReponseRendue) -> Recit:
    incompris = ", ".join(reponse.mots_incompris)
    return Recit(
        "forum",
        libelles.TONS[reponse.statut],
        reponse.texte,
        pastilles=[pastille_de(libelles.ISSUES, reponse.statut)],
        faits=[reponse.code and nom(libelles.CODES, reponse.code), duree(reponse.duree_ms)],
        champs=[(_("Mots non compris"), incompris)] if incompris else [],
    )


@raconter.register
def _service(appel: ev.ServiceAppele) -> Recit:
    essais = ngettext("{nombre} tentative", "{nombre} tentatives", appel.tentatives)
    return Recit(
        "lan",
        texte=appel.point,
        pastilles=[pastille_de(libelles.CODES, appel.issue)],
        faits=[essais.format(nombre=appel.tentatives), duree(appel.duree_ms)],
    )


@raconter.register
def _export(export: ev.ExportRealise) -> Recit:
    return Recit(
        "download",
        "info",
        nom(libelles.OBJETS, export.objet),
        pastilles=[pastille(export.format.upper(), "info")],
        faits=[_lignes(export.lignes)],
        champs=[*_champs(export.details), ("SHA-256", export.empreinte_fichier)],
    )


@raconter.register
def _avis(avis: ev.AvisDonne) -> Recit:
    ton: Ton = "bon" if avis.positif else "mauvais"
    symbole = "thumb_up" if avis.positif else "thumb_down"
    jugement = pastille(
        _("Avis favorable") if avis.positif else _("Avis défavorable"), ton, symbole
    )
    return Recit(symbole, ton, avis.commentaire, pastilles=[jugement])


@raconter.register
def _revue(revue: ev.RefusRevu) -> Recit:
    return Recit(
        "gavel",
        texte=revue.commentaire,
        pastilles=[pastille_de(libelles.VERDICTS, revue.verdict)],
        faits=[_("Porte sur l'événement n° {numero}").format(numero=revue.refus)],
    )


@raconter.register
def _rejeu(rejeu: ev.RequeteRejouee) -> Recit:
    return Recit(
        "replay",
        pastilles=[regle(rejeu.code) if rejeu.code else pastille(_("Serait acceptée"), "bon")],
        faits=[_("Porte sur l'événement n° {numero}").format(numero=rejeu.evenement)],
    )


def _differences(avant: Mapping[str, Any], apres: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for cle in {**avant, **apres}:
        ancien, nouveau = avant.get(cle), apres.get(cle)
        if ancien == nouveau or not (ancien or nouveau):
            continue
        if isinstance(ancien, list) and isinstance(nouveau, list):
            ajouts = [f"+ {_en_mots(element)}" for element in nouveau if element not in ancien]
            retraits = [f"− {_en_mots(element)}" for element in ancien if element not in nouveau]
            yield nom(libelles.CHAMPS, cle), "\n".join(ajouts + retraits)
        else:
            etats = [ancien, nouveau or "∅"] if ancien else [nouveau]
            yield nom(libelles.CHAMPS, cle), " → ".join(map(_en_mots, etats))


def _ouverture(ouverture: Mapping[str, str]) -> tuple[str, str]:
    detail = " → ".join(filter(None, [ouverture.get("objet"), ouverture.get("roles")]))
    return nom(libelles.ASSOUPLISSEMENTS, ouverture.get("nature", "")), detail


@raconter.register
def _politique(changement: ev.PolitiqueModifiee) -> Recit:
    return Recit(
        "admin_panel_settings",
        "masque",
        nom(libelles.ACTIONS, changement.action),
        pastilles=[pastille(_("Assouplissement"), "attention")] * bool(changement.assouplissements),
        faits=[changement.fichier],
        champs=[
            *map(_ouverture, changement.assouplissements),
            *_differences(changement.avant, changement.apres),
        ],
    )


@raconter.register
def _connexion(session: ev.SessionOuverte) -> Recit:
    return Recit("login", texte=nom(libelles.METHODES, session.methode))


@raconter.register
def _deconnexion(_session: ev.SessionFermee) -> Recit:
    return Recit("logout")


@raconter.register
def _ticket(ticket: ev.TicketModifie) -> Recit:
    return Recit(
        "confirmation_number",
        "info",
        ticket.texte,
        pastilles=[pastille(nom(libelles.ACTIONS, ticket.action), "info")],
        faits=[ticket.ticket],
    )


@raconter.register
def _tableau(fait: ev.TableauUtilise) -> Recit:
    action = pastille(nom(libelles.ACTIONS, fait.action), "info")
    return Recit(
        "dashboard",
        "attention" if fait.code else "info",
        fait.texte,
        pastilles=[action, regle(fait.code, "attention")] if fait.code else [action],
        faits=[fait.mois],
        champs=_champs(fait.details),
    )


@raconter.register
def _purge(purge: ev.JournalPurge) -> Recit:
    texte = _("Événements retirés : {nombre}, jusqu'au n° {numero}.")
    return Recit(
        "auto_delete",
        texte=texte.format(nombre=formater_nombre(purge.nombre), numero=purge.dernier),
    )


@raconter.register
def _conservation(purge: ev.DonneesPurgees) -> Recit:
    duree = _("Durée de conservation, en jours : {jours}.").format(jours=purge.retention_jours)
    nombre = (nom(libelles.OBJETS, purge.objet), formater_nombre(purge.nombre))
    return Recit("auto_delete", faits=[duree], champs=[nombre])


@raconter.register
def _restauration(restauration: ev.JournalRestaure) -> Recit:
    perdu = _("Le journal était allé jusqu'au n° {numero}").format(numero=restauration.dernier)
    return Recit("settings_backup_restore", "attention", restauration.motif, faits=[perdu])


@raconter.register
def _effacement(effacement: ev.TexteEfface) -> Recit:
    nombres = [(nom(libelles.OBJETS, o), formater_nombre(n)) for o, n in effacement.nombres.items()]
    return Recit("ink_eraser", "masque", effacement.motif, champs=nombres)


@raconter.register
def _alerte_close(cloture: ev.AlerteClose) -> Recit:
    return Recit("task_alt", texte=cloture.resume, faits=[cloture.commentaire])


@raconter.register
def _illisible(evenement: EvenementIllisible) -> Recit:
    return Recit(
        "warning", "mauvais", evenement.texte, faits=[_("Vérifiez l'intégrité du journal.")]
    )
