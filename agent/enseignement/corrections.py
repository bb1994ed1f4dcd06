"""An administrator's corrections. Each is checked against the data, then written in the draft."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from secrets import token_hex
from typing import Any

from agent import lecons
from agent.connaissance import Connaissance, connaitre
from agent.enseignement.portrait import Portrait
from agent.indicateurs import Demande, calculer
from audit import porte
from audit.administration.catalogues import (
    a_l_essai,
    brouillon_du_catalogue,
    correction_refusee,
    modifier_le_catalogue,
)
from audit.administration.changement import exiger_administrateur
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.evenements import PolitiqueModifiee
from data.catalogue import Axe, Mesure
from data.catalogue.chargement import mesures_lues
from data.catalogue.modele import Jointure
from data.catalogue.mots import cle_de, identifiant
from data.edition import FichierEnEdition, conflit
from data.langue import _
from data.structure import citer

MOT_MAX, FORMULE_MAX = 60, 2000
# A measure's value on all rows, under an empty name, then in each year.
Valeurs = list[tuple[str, Any]]


@dataclass(frozen=True)
class Formule:
    """A measure to define. `expression` is an SQL aggregate over the table's rows."""

    table: str
    libelle: str
    expression: str
    unite: str = ""

    @property
    def nom(self) -> str:
        return identifiant(self.libelle)


@dataclass(frozen=True)
class Correcteur:
    contexte: Contexte
    connaissance: Connaissance
    brouillon: FichierEnEdition

    def role(self, table: str, colonne: str, role: str | None) -> None:
        """None gives the column back to the profile."""
        if role and role not in self._portrait(table).roles_possibles(colonne):
            message = _("La colonne « {nom} » ne peut pas tenir ce rôle.")
            raise correction_refusee(message.format(nom=colonne))
        self.brouillon.definir([*self._notice(table), "roles", colonne], role)
        # As the main amount or date, it may no longer be one.
        portrait = self._a_l_essai(table)
        for champ in ("montant", "date"):
            principale = getattr(portrait.notice, champ) == colonne
            if principale and colonne not in portrait.principales_possibles(champ):
                self.principale(table, champ, None)

    def principale(self, table: str, champ: str, colonne: str | None) -> None:
        """`champ` is `montant` or `date`."""
        if colonne and colonne not in self._portrait(table).principales_possibles(champ):
            message = _("La colonne « {nom} » ne peut pas tenir ce rôle.")
            raise correction_refusee(message.format(nom=colonne))
        self.brouillon.definir([*self._notice(table), champ], colonne)

    def debut_d_exercice(self, mois: int) -> None:
        self.brouillon.definir(["debut_exercice"], mois)

    def synonymes(
        self, terme: Mesure | Axe, ajouts: Sequence[str], retraits: Sequence[str]
    ) -> None:
        if not (chemin := self._chemin_des_synonymes(terme)):
            raise correction_refusee(
                _("« {nom} » n'est pas une colonne.").format(nom=terme.libelle),
                _("Définissez une mesure sous ce nom."),
            )
        gardes = [mot for mot in self.synonymes_ecrits(terme) if mot not in retraits]
        self.brouillon.definir(chemin, [*dict.fromkeys([*gardes, *map(_mot, ajouts)])] or None)

    def synonymes_ecrits(self, terme: Mesure | Axe) -> list[str]:
        """Those that serve both languages."""
        chemin = self._chemin_des_synonymes(terme)
        return [*dict.fromkeys(self.brouillon.lire(chemin) or ())] if chemin else []

    def _chemin_des_synonymes(self, terme: Mesure | Axe) -> list[str]:
        section = "mesures" if isinstance(terme, Mesure) else "axes"
        for nom in getattr(self.connaissance.ecrit, section):
            if getattr(self.connaissance.catalogue, section).get(nom) == terme:
                chemin = [section, nom, "synonymes"]
                par_langue = isinstance(self.brouillon.lire(chemin), dict)
                return [*chemin, "communs"] if par_langue else chemin
        return [*self._notice(terme.table), "synonymes", terme.colonne] if terme.colonne else []

    def jointure(self, table: str, colonne: str, cible: str, cle: str) -> None:
        """Many rows of `table` lead to one of `cible`: any other join would inflate sums."""
        if table == cible or not all(
            map(self.connaissance.colonne, (table, cible), (colonne, cle))
        ):
            raise conflit()
        ici, la = (self.connaissance.tables[nom].reference for nom in (table, cible))
        noms = {"colonne": f"{table}.{colonne}", "cle": f"{cible}.{cle}"}
        if self._a_une_ligne(
            f"FROM {la} WHERE {citer(cle)} IS NOT NULL GROUP BY {citer(cle)} HAVING COUNT(*) > 1"
        ):
            raise correction_refusee(
                _("Une valeur de {cle} revient sur plusieurs lignes.").format(**noms),
                _("Partez de l'autre table, ou choisissez la colonne qui identifie chaque ligne."),
            )
        if not self._a_une_ligne(
            f"FROM {ici} a JOIN {la} b ON a.{citer(colonne)} = b.{citer(cle)}"
        ):
            raise correction_refusee(
                _("Aucune valeur de {colonne} ne se trouve dans {cle}.").format(**noms),
                _("Choisissez deux colonnes qui portent les mêmes codes."),
            )
        ecrites = self.brouillon.lire(["jointures"]) or []
        if any((j["table"], j["table_cible"]) == (table, cible) for j in ecrites):
            raise correction_refusee(
                _("Une jointure écrite relie déjà ces deux tables."), _("Retirez-la d'abord.")
            )
        jointure = Jointure(
            table=table,
            colonnes=[colonne],
            table_cible=cible,
            colonnes_cibles=[cle],
            facultative=True,
        )
        self.brouillon.definir(["jointures"], [*ecrites, jointure.model_dump()])

    def retirer_la_jointure(self, jointure: Jointure) -> None:
        ecrites = self.brouillon.lire(["jointures"]) or []
        gardees = [ecrite for ecrite in ecrites if Jointure(**ecrite) != jointure]
        self.brouillon.definir(["jointures"], gardees or None)

    def mesure(self, formule: Formule) -> Valeurs:
        libelle, nom, catalogue = _mot(formule.libelle), formule.nom, self.connaissance.catalogue
        termes = {**catalogue.axes, **catalogue.mesures}
        if nom in (*termes, *(self.brouillon.lire(["mesures"]) or ())) or any(
            cle_de(libelle) == cle_de(pris) for terme in termes.values() for pris in terme.noms()
        ):
            raise correction_refusee(
                _("Le nom « {nom} » est déjà pris.").format(nom=libelle),
                _("Choisissez-en un autre."),
            )
        if not formule.expression:
            raise correction_refusee(_("Il manque la formule."))
        champs = {"libelle": libelle, "table": formule.table, "expression": formule.expression}
        unite = formule.unite.strip() or None
        self.brouillon.definir(["mesures", nom], {**champs, "unite": unite, "herite": True})
        essai = self._a_l_essai(formule.table).connaissance
        if not (mesure := essai.catalogue.mesures.get(nom)):
            raise correction_refusee(
                _("Cette formule lit une colonne masquée ou une table cachée.")
            )
        _verifier_les_colonnes(mesures_lues(mesure, essai.catalogue, essai.structure.dialecte))
        total = Demande(mesures=[nom])
        demandes = [total, total.avec(axes=[":annee"])] if mesure.date else [total]
        calculs = (calculer(self.contexte, essai, d, origine="analyste") for d in demandes)
        return [
            ("".join(map(str, annee)), valeur)
            for calcul in calculs
            for *annee, valeur in calcul.execution.resultat["lignes"]
            if None not in annee
        ]

    def retirer_la_mesure(self, nom: str) -> None:
        # A table with no header of its own cannot outlive its last child.
        derniere = list(self.brouillon.lire(["mesures"]) or ()) == [nom]
        self.brouillon.definir(["mesures"] if derniere else ["mesures", nom], None)

    def _a_une_ligne(self, suite: str) -> bool:
        requete = f"SELECT 1 {suite} LIMIT 1"
        return bool(porte.executer(self.contexte, requete, origine="analyste").resultat["lignes"])

    def _portrait(self, table: str) -> Portrait:
        if table not in self.connaissance.tables:
            raise conflit()
        return Portrait(self.connaissance, table)

    def _notice(self, table: str) -> list[str]:
        """Under the spelling that the file already gives the table."""
        ecrites = self.brouillon.lire(["tables"]) or ()
        return ["tables", next((t for t in ecrites if t.casefold() == table.casefold()), table)]

    def _a_l_essai(self, table: str) -> Portrait:
        connue = self.connaissance
        with a_l_essai(self.brouillon) as fichier:
            source = replace(connue.source, catalogue=fichier)
            return Portrait(Connaissance(source, connue.structure, dict(connue.profils)), table)


def _mot(texte: str) -> str:
    mot = " ".join(texte.split())
    if not cle_de(mot) or not identifiant(mot) or len(mot) > MOT_MAX or {*"{|}"} & {*mot}:
        raise correction_refusee(
            _("« {nom} » ne peut pas servir de nom.").format(nom=mot[:MOT_MAX]),
            _("Écrivez un mot ou une expression de {nombre} signes au plus.").format(
                nombre=MOT_MAX
            ),
        )
    return mot


def _verifier_les_colonnes(lues: Sequence[Mesure]) -> None:
    """One aggregate reads one set of rows, which does not suit every column."""
    if repetee := next((mesure for mesure in lues if mesure.une_fois_par), None):
        raise correction_refusee(
            _("« {nom} » est répété sur plusieurs lignes : il compterait plusieurs fois.").format(
                nom=repetee.libelle
            ),
            _("Employez une colonne propre à chaque ligne."),
        )
    roles = {mesure.role for mesure in lues}
    if "niveau" in roles and roles & {"montant", "quantite"}:
        raise correction_refusee(
            _("Cette formule mêle un niveau, pris à une date, et une colonne qui se cumule."),
            _("Définissez deux mesures, ou corrigez le rôle d'une colonne."),
        )


@contextmanager
def corriger(contexte: Contexte) -> Iterator[Correcteur]:
    """All of the block's corrections are saved and logged, or none."""
    exiger_administrateur(contexte)
    connaissance = connaitre(contexte)
    with modifier_le_catalogue(contexte) as brouillon:
        yield Correcteur(contexte, connaissance, brouillon)


def essayer(contexte: Contexte) -> Correcteur:
    """Its corrections are checked, and never saved."""
    exiger_administrateur(contexte)
    connaissance = connaitre(contexte)
    return Correcteur(contexte, connaissance, brouillon_du_catalogue(connaissance.source))


def apercu(contexte: Contexte, formule: Formule) -> Valeurs:
    """Under a name of its own: the measure may have none yet."""
    return essayer(contexte).mesure(replace(formule, libelle=f"apercu {token_hex(4)}"))


def terme_de(connaissance: Connaissance, nom: str) -> Mesure | Axe | None:
    return connaissance.catalogue.mesures.get(nom) or connaissance.catalogue.axes.get(nom)


def adopter(contexte: Contexte, lecon: lecons.Lecon) -> None:
    """The word then means the same for everyone, whatever each had chosen."""
    with corriger(contexte) as correcteur:
        if not (terme := terme_de(correcteur.connaissance, lecon.terme)):
            raise conflit()
        if lecon.mot == lecons.DATE:
            correcteur.principale(terme.table, "date", terme.colonne)
        else:
            correcteur.synonymes(terme, [lecon.mot], [])
    lecons.oublier(contexte, lecon.mot, pour_tous=True)


def ecarter(contexte: Contexte, lecon: lecons.Lecon) -> None:
    """Those who made this choice will be asked again."""
    exiger_administrateur(contexte)
    ecarte = {f"choix.{lecon.mot}": lecon.terme}
    journal.inscrire(contexte, PolitiqueModifiee(action="catalogue", avant=ecarte))
    lecons.oublier(contexte, lecon.mot, pour_tous=True, terme=lecon.terme)
