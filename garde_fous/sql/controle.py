"""The checks on one query, in order. They give the author's text with its tables replaced."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sqlglot import exp

from data.langue import _
from data.structure import Dialecte, citer
from garde_fous.catalogue import PREFIXE_RESERVE, minuscules
from garde_fous.erreurs import RequeteRefusee, forme_interdite
from garde_fous.perimetre import Perimetre
from garde_fous.resultat import Avertissement, Decision, Parametre, Usage
from garde_fous.sql.champs import Champ, Sortie, ValeurCherchee
from garde_fous.sql.formes import verifier_formes
from garde_fous.sql.lexique import marque_de_parametre, nettoyer
from garde_fous.sql.releve import ReleveDeRequete, Retouche, retoucher
from garde_fous.sql.resolution import resoudre
from garde_fous.sql.syntaxe import Arbre, lire_arbre

REMPLISSAGE_MAX = 1000


@dataclass(frozen=True, kw_only=True)
class RequeteControlee:
    requete: str
    sql: str
    valeurs: list[Parametre]
    tables: tuple[str, ...]
    colonnes_masquees: tuple[str, ...]
    colonnes_lues: dict[str, Usage]
    tables_filtrees: tuple[str, ...]
    avertissements: tuple[Avertissement, ...]
    valeurs_cherchees: list[ValeurCherchee]
    racine: exp.Expr
    sortie: Sortie
    retouches: list[Retouche]

    @property
    def decision(self) -> Decision:
        return Decision(
            self.tables, self.colonnes_masquees, self.colonnes_lues, self.tables_filtrees
        )

    def champs_places(self, nombre: int) -> list[Champ]:
        """One for each column that the engine returned."""
        if len(self.sortie.champs) == nombre:
            return self.sortie.champs
        # Positions are unknown: one constant column makes them all suspect.
        return [Champ(constant=any(champ.constant for champ in self.sortie.champs))] * nombre

    def entetes(self, noms: list[str]) -> list[str]:
        """DuckDB names a subquery's column by printing it anew, with the policy's text inside."""
        entetes = [self.restituer(nom) for nom in noms]
        elements = self.racine.selects if isinstance(self.racine, exp.Query) else []
        for rang, entete in enumerate(entetes):
            if PREFIXE_RESERVE in entete:
                entetes[rang] = elements[rang].sql() if len(elements) == len(noms) else "(SELECT …)"
        return entetes

    def restituer(self, texte: str) -> str:
        """Puts the author's names back in a header or an error that quotes the rewritten query."""
        for retouche in self.retouches:
            if retouche.original:
                texte = texte.replace(retouche.texte, retouche.original)
                texte = texte.replace(retouche.texte.strip(), retouche.original)
        return texte


def controler(
    requete: str, parametres: Mapping[str, Parametre], perimetre: Perimetre
) -> RequeteControlee:
    dialecte = perimetre.catalogue.dialecte
    try:
        texte = nettoyer(requete, dialecte, parametres)
        arbre = lire_arbre(texte, dialecte)
    except RequeteRefusee as refus:
        # With no tree, as for a DELETE, the auditor is told which allowed tables it spells.
        mots = set(re.findall(r'[^\s"`\[\]().,;\']+', minuscules(requete[:100_000])))
        refus.tables = tuple(t.nom for t in perimetre.tables if minuscules(t.objet.nom) in mots)
        raise
    releve = ReleveDeRequete(dialecte, texte.sql, perimetre.trouver)
    try:
        verifier_formes(arbre, dialecte)
        _verifier_les_remplissages(arbre, dialecte)
        sortie = resoudre(arbre, releve)
        _verifier_les_masques(sortie, releve)
    except RequeteRefusee as refus:
        _noter_la_tentative(refus, arbre, perimetre)
        raise
    noms = [nom for _debut, _fin, nom in texte.parametres]
    if dialecte in ("duckdb", "postgres"):
        # Under two numbers, an expression in GROUP BY would not match its twin in the select list.
        noms = list(dict.fromkeys(noms))
    marques = [
        Retouche(debut, fin, marque_de_parametre(dialecte, noms.index(nom) + 1))
        for debut, fin, nom in texte.parametres
    ]
    if any(m.debut < r.fin and r.debut < m.fin for m in marques for r in releve.retouches):
        raise forme_interdite(texte.affiche)  # A parameter stands for a table's name.
    return RequeteControlee(
        requete=texte.affiche,
        sql=retoucher(texte.sql, releve.retouches + marques).strip(),
        valeurs=[parametres[nom] for nom in noms],
        tables=tuple(dict.fromkeys(table.nom for table in releve.tables)),
        colonnes_masquees=tuple(
            dict.fromkeys(nom for champ in sortie.champs for nom in sorted(champ.masques))
        ),
        colonnes_lues=releve.usages(sortie),
        tables_filtrees=tuple(table.sql for table in releve.tables if table.filtree),
        avertissements=tuple(dict.fromkeys(releve.avertissements)),
        valeurs_cherchees=releve.valeurs_cherchees,
        racine=arbre.racine,
        sortie=sortie,
        retouches=sorted(releve.retouches, key=lambda retouche: -len(retouche.texte)),
    )


def _verifier_les_remplissages(arbre: Arbre, dialecte: Dialecte) -> None:
    """A server's memory is not under the worker's limit, so sizes must be small and visible."""
    if dialecte not in ("postgres", "trino"):
        return
    remplissages = [
        appel
        for appel in arbre.racine.find_all(exp.Anonymous)
        if appel.name.lower() in ("repeat", "lpad", "rpad")
    ]
    for appel in remplissages:
        taille = appel.expressions[1] if len(appel.expressions) > 1 else exp.null()
        petite = isinstance(taille, exp.Literal) and taille.is_int
        imbrique = any(autre.find_ancestor(exp.Anonymous) is appel for autre in remplissages)
        if not petite or int(taille.name) > REMPLISSAGE_MAX or imbrique:
            raise RequeteRefusee(
                "fonction_interdite",
                _("Sur un serveur, « {nom} » demande une petite longueur écrite en clair.").format(
                    nom=appel.name
                ),
                _("Donnez un nombre entier jusqu'à {maximum}.").format(maximum=REMPLISSAGE_MAX),
            )


def _verifier_les_masques(sortie: Sortie, releve: ReleveDeRequete) -> None:
    """The engine only ever sees NULL there. Using it would leak nothing, and be silently wrong."""
    masques = releve.masques_filtrants | releve.masques_triants | releve.masques_distinctifs
    for champ in sortie.champs:
        if champ.masque_transforme or sortie.ouverte:
            masques |= champ.masques
    if not masques:
        return
    cles = [
        f"{table.nom}.{citer(colonne)}"
        for table in dict.fromkeys(releve.tables)
        if any(f"{table.nom}.{nom}" in masques for nom in table.masquees)
        for colonne in table.cle
    ]
    conseil = _("Retirez-la des calculs, des filtres, des jointures, des tris et des groupes.")
    if cles:
        conseil += " " + _("Pour désigner, grouper ou compter les lignes, utilisez {cle}.").format(
            cle=", ".join(cles)
        )
    raise RequeteRefusee(
        "colonne_masquee",
        _("Une colonne masquée ne peut qu'être affichée, vide : {colonnes}.").format(
            colonnes=", ".join(sorted(masques))
        ),
        conseil,
        colonnes_masquees=sorted(masques),
    )


def _noter_la_tentative(refus: RequeteRefusee, arbre: Arbre, perimetre: Perimetre) -> None:
    """Tells the auditor what the query named. It goes by spelling, as resolving may have failed."""
    etapes = {minuscules(cte.alias) for cte in arbre.racine.find_all(exp.CTE)}
    colonnes = {minuscules(colonne.name) for colonne in arbre.racine.find_all(exp.Column)}
    autorisees = {minuscules(table.objet.nom): table for table in perimetre.tables}
    tables, masquees = list(refus.tables), []
    for noeud in arbre.racine.find_all(exp.Table):
        nom = minuscules(noeud.name)
        if table := autorisees.get(nom):
            tables.append(table.nom)
            masquees += [f"{table.nom}.{c}" for c in table.masquees if minuscules(c) in colonnes]
        elif isinstance(noeud.this, exp.Identifier) and nom not in etapes:
            tables.append(minuscules(".".join(partie.name for partie in noeud.parts))[:100])
    refus.tables = tuple(dict.fromkeys(tables))
    refus.colonnes_masquees = refus.colonnes_masquees or tuple(sorted(set(masquees)))
