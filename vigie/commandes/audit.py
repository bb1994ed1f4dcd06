"""`vigie audit`: export, question, prove, verify, erase and purge the log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any, Literal

import click

from data.langue import _, ngettext
from vigie.sortie import ERREUR, ecrire, ecrire_json, erreurs_expliquees, option_json

if TYPE_CHECKING:
    from audit.consultation.recherche import FiltreDuJournal

_JOUR = click.DateTime(["%Y-%m-%d"])
_FICHIER = click.File("rb")
_Commande = Callable[..., None]
_QUI_ET_QUAND = (
    click.option("--du", type=_JOUR, help=_("Premier jour, à l'heure locale.")),
    click.option("--au", type=_JOUR, help=_("Dernier jour, inclus.")),
    click.option("--utilisateur", default="", help=_("Identifiant de l'utilisateur.")),
    click.option("--source", default="", help=_("Nom de la source.")),
)
_FILTRES = (
    *_QUI_ET_QUAND,
    click.option("--type", "types", multiple=True, help=_("Type d'événement ; répétable.")),
    click.option("--regle", default="", help=_("Code d'un refus.")),
    click.option("--table", default="", help=_("Table lue ou demandée.")),
    click.option("--colonne", default="", help=_("Colonne masquée, écrite table.colonne.")),
    click.option("--texte", default="", help=_("Mots à chercher.")),
)


def _avec(
    options: tuple[Callable[[_Commande], _Commande], ...],
) -> Callable[[_Commande], _Commande]:
    def decorer(fonction: _Commande) -> _Commande:
        for option in reversed(options):
            fonction = option(fonction)
        return fonction

    return decorer


def _filtre(du: datetime | None, au: datetime | None, **criteres: Any) -> "FiltreDuJournal":
    from dateutil.tz import tzlocal

    from audit.consultation.recherche import FiltreDuJournal
    from audit.journal.entree import CLASSES

    if not CLASSES.keys() >= set(criteres.get("types", ())):
        raise click.UsageError(_("Types d'événement : {types}.").format(types=", ".join(CLASSES)))
    return FiltreDuJournal(
        debut=du.replace(tzinfo=tzlocal()) if du else None,
        fin=au.replace(tzinfo=tzlocal()) + timedelta(au.year < 9999) if au else None,
        **criteres,
    )


@contextmanager
def _progres() -> Iterator[Callable[[float], object]]:
    from tqdm import tqdm

    with tqdm(total=1, bar_format="{l_bar}{bar}|", delay=1, leave=False, disable=None) as barre:
        yield lambda part: barre.update(part - barre.n)


@click.group("audit", help=_("Exporte, vérifie ou purge le journal d'audit."))
def commande() -> None:
    pass


@commande.command(help=_("Écrit le journal sur la sortie standard. L'export est journalisé."))
@click.option("--format", "format_", type=click.Choice(["jsonl", "csv", "xlsx"]), default="jsonl")
@_avec(_FILTRES)
def exporter(format_: Literal["jsonl", "csv", "xlsx"], **criteres: Any) -> None:
    from audit.consultation import export
    from garde_fous.acces.utilisateur import utilisateur_local

    filtre = _filtre(**criteres)
    if format_ == "xlsx" and sys.stdout.isatty():
        raise click.UsageError(_("Redirigez le classeur vers un fichier : > journal.xlsx"))
    with erreurs_expliquees():
        export.exporter(utilisateur_local(), filtre, format_, sys.stdout.buffer)
        sys.stdout.buffer.flush()  # A full disk must fail here, not as Python exits.


@commande.command(help=_("Liste les lectures d'une colonne, d'une table ou d'un utilisateur."))
@click.option("--colonne", default="", help=_("Colonne lue, écrite table.colonne."))
@click.option("--table", default="", help=_("Table lue."))
@_avec(_QUI_ET_QUAND)
@option_json
def acces(colonne: str, table: str, en_json: bool, **criteres: Any) -> None:
    from audit.consultation import lectures
    from audit.consultation.reference import reference

    lue = f"{table}.{colonne}" if table and colonne and "." not in colonne else colonne or table
    with erreurs_expliquees(en_json):
        connus = lectures.objets_connus(criteres["source"]) if lue else []
        lue = lectures.completer(lue, connus)
        filtre = _filtre(lue=lue, **criteres)
        trouvees = [lecture.en_donnees(lue) for lecture in lectures.lister(filtre)]
        doute = "" if trouvees else lectures.doute_sur_le_nom(lue, connus)
    if doute and colonne and "." not in lue:
        raise click.UsageError(doute)
    if doute:
        ecrire(doute, err=True)
    if en_json:
        ecrire_json(trouvees)
        return
    champs = (
        "instant",
        "utilisateur",
        "usage",
        "lignes",
        "lignes_telechargees",
        "lignes_au_modele",
    )
    ecrire("\t".join(["reference", *champs, "deduite"]))
    for lecture in trouvees:
        cases = (" ".join(str(lecture[champ]).split()) for champ in champs)
        ecrire("\t".join([reference(lecture["trace"]), *cases, "x" * lecture["deduite"]]))


@commande.command(help=_("Dit si un fichier est sorti de Vigie tel quel ; sinon, rend 1."))
@click.argument("chemin", type=_FICHIER)
def fichier(chemin: IO[bytes]) -> None:
    from audit.consultation import reference

    with erreurs_expliquees():
        sortie = reference.export_de(chemin)
    ecrire(reference.dire_l_origine(sortie, UTC), err=not sortie)
    sys.exit(0 if sortie else ERREUR)


@commande.command(help=_("Vérifie le journal, puis en écrit un extrait signé."))
@click.option(
    "--sortie",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help=_("Fichier à écrire."),
)
@_avec(_FILTRES)
def preuve(sortie: Path, **criteres: Any) -> None:
    from audit.consultation import preuve
    from audit.contexte import Contexte
    from garde_fous.acces.utilisateur import utilisateur_local

    filtre = _filtre(**criteres)
    # Beside its place, so that a failure leaves no half of a proof, and replaces no earlier one.
    with erreurs_expliquees(), TemporaryDirectory(dir=sortie.parent) as provisoire:
        with (brouillon := Path(provisoire, "preuve")).open("wb") as flux, _progres() as progres:
            nombre = preuve.ecrire(Contexte(utilisateur_local()), filtre, flux, progres)
        brouillon.replace(sortie)
    message = ngettext("{nombre} événement signé.", "{nombre} événements signés.", nombre)
    ecrire(message.format(nombre=nombre))


@commande.command(help=_("Écrit la clé publique qui vérifie les extraits signés."))
def cle() -> None:
    from audit.consultation import preuve
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees():
        ecrire(preuve.cle_publique(utilisateur_local()).decode().strip())


@commande.command(help=_("Vérifie que le journal est intact ; sinon, nomme la première atteinte."))
@click.option("--point", help=_("Point de contrôle gardé plus tôt : révèle une fin coupée."))
@click.option("--preuve", type=_FICHIER, help=_("Extrait signé, à vérifier sans le journal."))
@click.option("--cle", type=_FICHIER, help=_("Clé publique de cet extrait."))
@option_json
def verifier(
    point: str | None, preuve: IO[bytes] | None, cle: IO[bytes] | None, en_json: bool
) -> None:
    from audit.journal import constat, integrite

    if preuve or cle:
        if not (preuve and cle) or point:
            raise click.UsageError(_("Donnez --preuve et --cle ensemble, et sans --point."))
        _verifier_l_extrait(preuve, cle, en_json)
        return
    with erreurs_expliquees(en_json), _progres() as progres:
        garde = None if point is None else integrite.PointDeControle.lire(point)
        attestation = constat.verifier(garde, progres)
    if en_json:
        ecrire_json(
            {
                "evenements": attestation.evenements,
                "purges": attestation.purges,
                "point_de_controle": str(attestation.dernier or ""),
                "point_purge": attestation.point_purge,
                "fin_attestee": attestation.fin_attestee,
                "restaurations": attestation.restaurations,
            }
        )
    else:
        ecrire(str(attestation))
        if attestation.evenements and not attestation.fin_attestee:
            avis = _("Aucun point de contrôle ne l'accompagne : une fin coupée ne se verrait pas.")
            ecrire(avis, err=True)


def _verifier_l_extrait(flux: IO[bytes], cle: IO[bytes], en_json: bool) -> None:
    from audit.consultation import preuve

    with erreurs_expliquees(en_json):
        extrait = preuve.verifier(flux, cle.read(100_000))
    if en_json:
        ecrire_json({"evenements": extrait.evenements, "resume": extrait.resume})
    else:
        ecrire("\n".join([_("Signature valide : cet extrait n'a pas changé."), *extrait.resume]))


@commande.command(help=_("Efface un texte du journal, des conversations et des tickets."))
@click.option("--texte", required=True, help=_("Le texte, tel qu'un nom."))
@click.option("--motif", default="", help=_("Pourquoi ; il est inscrit au journal."))
@click.option("--oui", is_flag=True, help=_("Efface pour de bon ; sinon, ne fait que compter."))
@option_json
def effacer(texte: str, motif: str, oui: bool, en_json: bool) -> None:
    from agent.atelier import effacement
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees(en_json):
        moi = utilisateur_local()
        bilan = effacement.effacer(moi, texte, motif) if oui else effacement.apercu(moi, texte)
    if en_json:
        ecrire_json({"efface": oui, **bilan.nombres, "conserves": bilan.conserves})
    else:
        suite = _("Le texte est effacé.") if oui else _("Rien n'est effacé sans --oui et --motif.")
        ecrire(f"{bilan}\n{suite}")
    ecrire(effacement.hors_d_atteinte(), err=True)


@commande.command(help=_("Liste ce qui demande l'attention d'un auditeur."))
@click.option("--clore", help=_("Clôt l'alerte qui porte cet identifiant."))
@click.option("--motif", default="", help=_("Pourquoi ; il est inscrit au journal."))
@option_json
def alertes(clore: str | None, motif: str, en_json: bool) -> None:
    from audit.consultation import alertes
    from audit.journal import constat, reglages
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees(en_json):
        reglages.constater()
        constat.actualiser()
        if clore:
            alertes.clore(utilisateur_local(), clore, motif)
        ouvertes = alertes.ouvertes()
        if en_json:
            ecrire_json([alerte.en_donnees() for alerte in ouvertes])
            return
    lignes = [f"{alerte.id}\t{alerte.message}" for alerte in ouvertes]
    ecrire("\n".join(lignes) or _("Rien ne demande votre attention."))


@commande.command(help=_("Écrit un point de contrôle, à garder hors de ce serveur."))
def point() -> None:
    from audit.journal import integrite
    from data.erreurs import ErreurVigie

    with erreurs_expliquees():
        if not (dernier := integrite.point_de_controle()):
            raise ErreurVigie("journal_vide", _("Le journal est vide."))
        ecrire(str(dernier))


@commande.command(help=_("Déclare qu'une sauvegarde du journal a été restaurée à dessein."))
@click.option("--motif", required=True, help=_("Pourquoi ; il est inscrit au journal."))
def restauration(motif: str) -> None:
    from audit.journal.restauration import declarer
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees():
        perdu = declarer(utilisateur_local(), motif).dernier
    message = _("La restauration est journalisée. Le journal était allé jusqu'au n° {numero}.")
    ecrire(message.format(numero=perdu))


@commande.command(help=_("Retire ce qui a dépassé sa durée de conservation."))
def purger() -> None:
    from agent.atelier import conservation
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees():
        nombres = conservation.purger(utilisateur_local())
    for objet, n in nombres.items():
        messages = {
            "evenements": ngettext("{nombre} événement purgé.", "{nombre} événements purgés.", n),
            "conversations": ngettext(
                "{nombre} conversation purgée.", "{nombre} conversations purgées.", n
            ),
            "tableaux": ngettext("{nombre} tableau purgé.", "{nombre} tableaux purgés.", n),
            "tickets": ngettext("{nombre} ticket purgé.", "{nombre} tickets purgés.", n),
        }
        ecrire(messages[objet].format(nombre=n))
