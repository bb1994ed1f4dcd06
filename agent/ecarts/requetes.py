"""The SQL of a decomposition. The engine sees every member, however few rows a role is shown."""

from dataclasses import replace

from agent.indicateurs import expressions as x
from agent.indicateurs.compilation import Compilation, compiler
from agent.indicateurs.demande import Demande
from agent.indicateurs.plan import ColonnePrevue, Plan
from agent.indicateurs.requete import Chantier
from data.langue import N_, _
from data.structure import citer

# Of the rises, and of the falls.
NOMMES = 4
_AUTRES = {
    "baisse": N_("Autres baisses"),
    "perdu": N_("Autres disparus"),
    "hausse": N_("Autres hausses"),
    "nouveau": N_("Autres nouveaux"),
    "stable": N_("Sans changement"),
}


_AUTRES_AU_BUDGET = {
    "baisse": N_("Autres en dessous"),
    "perdu": N_("Autres sans réalisé"),
    "hausse": N_("Autres au-dessus"),
    "nouveau": N_("Autres sans budget"),
    "stable": N_("Sans écart"),
}


def groupes(demande: Demande) -> dict[str, str]:
    """By kind, the name of the members that are not named."""
    return {n: _(nom) for n, nom in (_AUTRES_AU_BUDGET if demande.contre else _AUTRES).items()}


def cotes(plan: Plan) -> list[x.Expression]:
    """The aggregates of the reference, then those of the figure."""
    face = plan.faces[0]
    return [plan.colonnes[alias].calcul for alias in (face.reference, face.valeur)]


class Membres:
    """One row for each value of the plan's axis: the measure and its weight, before and after."""

    def __init__(self, plan: Plan, poids: list[x.Expression]) -> None:
        calculs = [*cotes(plan), *poids]
        noms = ("valeur_avant", "valeur_apres", "poids_avant", "poids_apres")
        colonnes = {nom: ColonnePrevue(c, c) for nom, c in zip(noms, calculs, strict=False)}
        self._tous = compiler(replace(plan, colonnes=colonnes), classee=False)
        self._axe = citer(plan.axes[0].alias)
        self._groupes = groupes(plan.demande)
        self._tables = plan.connaissance.tables

    def parts(self, *, taux: bool) -> Compilation:
        """The largest falls and rises by name, then the others by kind."""
        chantier, membres = self._ouvrir()
        ecarts = _ecarts_d_un_taux(chantier, membres) if taux else _ecarts(chantier, membres)
        classes = chantier.etape(
            "classes",
            "SELECT *,\n"
            "  CASE WHEN ABS(ecart) < 1e-9 THEN 'stable' WHEN avant = 0 THEN 'nouveau'\n"
            "    WHEN apres = 0 THEN 'perdu' WHEN ecart > 0 THEN 'hausse' ELSE 'baisse'\n"
            "  END AS nature,\n"
            "  COUNT(*) OVER (PARTITION BY ecart > 0) AS voisins,\n"
            "  ROW_NUMBER() OVER (PARTITION BY ecart > 0 ORDER BY ABS(ecart) DESC, nom) AS rang\n"
            f"FROM {ecarts}",
        )
        # One member left over is named too.
        nomme = f"(rang <= {NOMMES} OR voisins = {NOMMES + 1}) AND nature <> 'stable'"
        autres = " ".join(f"WHEN '{nature}' THEN :{nature}" for nature in self._groupes)
        parts = chantier.etape(
            "parts",
            f"SELECT *,\n  CASE WHEN {nomme} THEN rang ELSE {NOMMES + 2} END AS place,\n"
            f"  CASE WHEN {nomme} THEN nom\n    ELSE CASE nature {autres} END\n  END AS part\n"
            f"FROM {classes}",
        )
        chiffres = ["avant", "apres", *(["effet_mix", "effet_taux"] * taux), "ecart"]
        sommes = ", ".join(f"SUM({nom}) AS {nom}" for nom in chiffres)
        return self._fermer(
            chantier,
            f"SELECT part AS membre, nature, COUNT(*) AS nombre,\n  {sommes}\nFROM {parts}\n"
            "GROUP BY part, nature, place\n"
            f"ORDER BY CASE WHEN nature = 'stable' THEN 2 WHEN SUM({parts}.ecart) < 0 THEN 0 "
            "ELSE 1 END, place, nature",
            self._groupes,
        )

    def volume_prix_mix(self) -> Compilation:
        """The weight is a quantity. A price only moves for what was sold in both periods."""
        chantier, membres = self._ouvrir()
        effets = chantier.etape(
            "effets",
            "SELECT\n  SUM(apres - avant) AS total,\n"
            f"  SUM(poids_apres - poids_avant) * {_reel('SUM(avant)')}"
            " / NULLIF(SUM(poids_avant), 0) AS volume,\n"
            "  SUM(CASE WHEN poids_avant > 0 AND poids_apres > 0\n"
            f"    THEN apres - poids_apres * {_reel('avant')} / poids_avant ELSE 0 END) AS prix\n"
            f"FROM {membres}",
        )
        parts = {"volume": "volume", "prix": "prix", "mix": "total - volume - prix"}
        return self._fermer(chantier, _en_lignes(chantier, effets, parts), {})

    def mix_et_taux(self) -> Compilation:
        chantier, membres = self._ouvrir()
        ecarts = _ecarts_d_un_taux(chantier, membres)
        parts = {"mix": "SUM(effet_mix)", "taux": "SUM(effet_taux)"}
        return self._fermer(chantier, _en_lignes(chantier, ecarts, parts), {})

    def _ouvrir(self) -> tuple[Chantier, str]:
        chantier = Chantier(self._tables)
        groupes = chantier.etape("valeurs", self._tous.sql)
        chiffres = (
            f"COALESCE({nom}, 0) AS {nom.removeprefix('valeur_')}"
            for nom in self._tous.colonnes[1:]
        )
        colonnes = ",\n  ".join([f"CAST({self._axe} AS VARCHAR) AS nom", *chiffres])
        return chantier, chantier.etape("membres", f"SELECT\n  {colonnes}\nFROM {groupes}")

    def _fermer(self, chantier: Chantier, fin: str, parametres: dict[str, str]) -> Compilation:
        return Compilation(chantier.entete() + fin, {**self._tous.parametres, **parametres}, [])


def _reel(sql: str) -> str:
    return f"CAST({sql} AS DOUBLE PRECISION)"


def _ecarts(chantier: Chantier, membres: str) -> str:
    return chantier.etape(
        "ecarts",
        f"SELECT nom, avant, apres, apres - avant AS ecart\nFROM {membres}\n"
        "WHERE avant <> 0 OR apres <> 0",
    )


def _ecarts_d_un_taux(chantier: Chantier, membres: str) -> str:
    """A member that gains weight adds to the mix as far as its rate was above the whole's."""
    poids = chantier.etape(
        "ponderes",
        "SELECT nom,\n"
        f"  {_reel('poids_avant')} / NULLIF(SUM(poids_avant) OVER (), 0) AS part_avant,\n"
        f"  {_reel('poids_apres')} / NULLIF(SUM(poids_apres) OVER (), 0) AS part_apres,\n"
        "  CASE WHEN poids_avant = 0 THEN apres ELSE avant END AS taux_avant,\n"
        "  apres AS taux_apres,\n"
        f"  SUM({_reel('avant')} * poids_avant) OVER () / NULLIF(SUM(poids_avant) OVER (), 0)"
        " AS ensemble\n"
        f"FROM {membres}\nWHERE poids_avant <> 0 OR poids_apres <> 0",
    )
    mix = "(part_apres - part_avant) * (taux_avant - ensemble)"
    taux = "part_apres * (taux_apres - taux_avant)"
    return chantier.etape(
        "ecarts",
        "SELECT nom, 100 * part_avant AS avant, 100 * part_apres AS apres,\n"
        f"  {mix} AS effet_mix,\n  {taux} AS effet_taux,\n  {mix} + {taux} AS ecart\nFROM {poids}",
    )


def _en_lignes(chantier: Chantier, origine: str, parts: dict[str, str]) -> str:
    lignes = (
        f"SELECT {rang} AS rang, '{nom}' AS effet, {sql} AS ecart FROM {origine}"
        for rang, (nom, sql) in enumerate(parts.items(), 1)
    )
    etape = chantier.etape("parts", "\nUNION ALL ".join(lignes))
    return f"SELECT effet, ecart\nFROM {etape}\nORDER BY rang"
