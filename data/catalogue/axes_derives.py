"""The axes that a table's columns make."""

from collections import defaultdict
from typing import Any

from babel import Locale

from data.annotations import lire_annotation
from data.catalogue.etude import Etude
from data.catalogue.expressions import colonne_sql
from data.catalogue.grain import de_role, libelle_du_code
from data.catalogue.lexique import concepts_de, natures_de, sens_des_mots
from data.catalogue.modele import Axe, Mots, Texte
from data.catalogue.mots import LIAISONS, cle_de, decouper, mots_de, singulier
from data.catalogue.roles import MESURES, MOIS_ECRIT
from data.langue import LANGUES
from data.structure import Colonne, ecrire_litteral
from data.texte import libelle, plier

_TYPES = {"entier": "nombre", "decimal": "nombre"}
_LIGNES = ["ligne", "enregistrement"]
_ACTEURS = {"client", "fournisseur", "produit", "salarie", "compte"}
_NEUTRES = {"numero", "nombre"}
_PALIERS_MAX = 12
# After the column, the name of the axis that a figure with few values also makes.
PALIER = " (valeur)"


def axes_de(etude: Etude) -> dict[str, Axe]:
    """By column; the table's rows are under the empty name."""
    entite = _entite(etude)
    codes = {
        code: nom
        for code in de_role(etude.roles, "identifiant")
        if code != etude.cle and (nom := libelle_du_code(code, etude.roles, etude.profil))
    }
    axes = {"": entite} | {
        colonne.nom: _axe(etude, colonne)
        for colonne in etude.colonnes
        if etude.roles[colonne.nom] not in MESURES
        and colonne.nom not in (entite.colonne, *etude.liees)
        and not _est_un_rang(etude, colonne)
    }
    for colonne in etude.colonnes:
        if etude.roles[colonne.nom] in (
            "taux",
            "note",
            "duree",
            "quantite",
        ) and 1 < etude.profil.combinaisons(colonne.nom) <= min(
            _PALIERS_MAX, etude.profil.lignes / 10
        ):
            axes[colonne.nom + PALIER] = _axe(etude, colonne)
    for code, nom in codes.items():
        if nom in axes and not axes[nom].cle:
            synonymes = [*axes[nom].synonymes.tous(), *filter(None, [sujet_du_code(code)])]
            axes[nom] = axes[nom].model_copy(
                update={"cle": code, "synonymes": Mots(communs=synonymes)}
            )
    return axes | _mois_en_deux_colonnes(etude, axes)


def _est_un_rang(etude: Etude, colonne: Colonne) -> bool:
    """`Line` numbers the lines of each order, and sorts nothing."""
    ligne = concepts_de(colonne.nom) - {"numero"} == {"ligne"} and colonne.type == "entier"
    return ligne and bool(de_role(etude.roles, "document"))


def sujet_du_code(code: str) -> str:
    """`client`, for `Code client`."""
    mots = [j.brut for j in decouper(code) if j.mot != "#" and "numero" not in concepts_de(j.brut)]
    pleins = mots[1:] if len(mots) > 1 and mots[0].lower() in LIAISONS else mots
    return " ".join(mot if mot.isupper() and len(mot) < 4 else mot.lower() for mot in pleins)


def _entite(etude: Etude) -> Axe:
    affichee = etude.cle and (_etiquette_des_lignes(etude) or etude.cle)
    colonne = next((c for c in etude.colonnes if c.nom == affichee), None)
    sujet = "salarié" if mots_de(etude.cle) == ["matricule"] else sujet_du_code(etude.cle)
    choses = _choses_du_titre(etude, sujet)
    # Where lines make up documents, the table is usually named after the documents.
    noms = (
        []
        if de_role(etude.roles, "document")
        else [sujet, etude.titre, *choses[: 2 if etude.cle else 1]]
    )
    entetes = [cle_de(c.nom) for c in etude.colonnes if not _est_un_rang(etude, c)]
    lignes = [mot for mot in _LIGNES if cle_de(mot) not in entetes]
    return Axe(
        table=etude.table.nom,
        colonne=affichee,
        cle=etude.cle if affichee != etude.cle else "",
        type="nombre" if colonne and colonne.type == "entier" else "texte",
        role="identifiant",
        entite=True,
        libelle=Texte(fr=noms[0] or noms[1]) if noms else Texte(fr="ligne", en="line"),
        synonymes=Mots(communs=[*filter(None, noms), *etude.synonymes(affichee)]),
        indices=Mots(communs=[*lignes, *_noms_des_lignes(etude) * bool(noms)]),
    )


def _choses_du_titre(etude: Etude, sujet: str) -> list[str]:
    """The rows of `export_factures_clients` are invoices. They are no customers."""
    mots = [jeton.brut for jeton in decouper(etude.titre) if jeton.mot not in LIAISONS]
    # With a `Code équipement` or a `Nb entrées`, the rows are no machines and no entries.
    colonnes = [
        " ".join(j.brut for j in decouper(nom) if not concepts_de(j.brut) & _NEUTRES)
        for nom, role in etude.roles.items()
        if nom != etude.cle and role not in ("document", "date")
    ]
    entetes = " ; ".join(de_role(etude.roles, *MESURES))

    def nomme(mot: str) -> bool:
        sens = concepts_de(mot)
        # Beside a `Mt réglé`, `règlements` only says what else is known of the `factures`.
        chiffre = sens & concepts_de(entetes) or plier(mot) in mots_de(entetes)
        accessoire = chiffre and any(map(nomme, mots[: mots.index(mot)]))
        pluriel = mot.endswith("s") and "qualificatifs" not in natures_de(sens)
        comptable = etude.cle and natures_de(sens) & {"evenements", "quantites"}
        return _est_une_chose(mot) or bool((pluriel or comptable) and not accessoire)

    return [
        mot
        for mot in filter(nomme, mots)
        if not any(_dit_la_meme_chose(mot, nom) for nom in colonnes if len(sens_des_mots(nom)) == 1)
        if mot not in _sortes_du_titre(etude)
        and not (sujet and concepts_de(mot) & _ACTEURS - concepts_de(sujet))
    ]


def _est_une_chose(mot: str) -> bool:
    return "entites" in natures_de(concepts_de(mot))


def _dit_la_meme_chose(mot: str, nom: str) -> bool:
    return bool(concepts_de(mot) & concepts_de(nom)) or cle_de(mot) == cle_de(nom)


def _sortes_du_titre(etude: Etude) -> list[str]:
    """In `sessions_formation`, the sessions have the key, and an `Intitulé` names the course."""
    sujet = concepts_de(etude.cle) - {"numero"}
    if not sujet or not any(_est_un_intitule(etude, nom) for nom in etude.roles):
        return []
    mots = etude.titre.split()
    choses = [*filter(_est_une_chose, mots)]
    return [mot for mot in choses if not concepts_de(mot) & sujet] if len(choses) > 1 else []


def _est_un_intitule(etude: Etude, nom: str) -> bool:
    repete = etude.profil[nom].distinctes < etude.profil.lignes / 4
    return etude.roles[nom] == "categorie" and concepts_de(nom) == {"libelle"} and repete


def _noms_des_lignes(etude: Etude) -> list[str]:
    """A table with an `État dossier` or a `Date facture` holds files, or invoices."""
    noms = []
    for nom in de_role(etude.roles, "categorie", "date"):
        sens, mots = sens_des_mots(nom), [j.brut for j in decouper(nom) if j.mot not in LIAISONS]
        if len(sens) == len(mots) == 2 and not etude.profil.part_vide(nom):
            for genre, chose, mot in ((sens[0], sens[1], mots[1]), (sens[1], sens[0], mots[0])):
                entite = "entites" in natures_de(chose) and not chose & _ACTEURS
                if ("statut" in genre and (entite or not chose)) or ("date" in genre and entite):
                    noms.append(mot)
    return noms


def _etiquette_des_lignes(etude: Etude) -> str:
    """`Société` in a table of customers. An invoice's `Libellé` does not name the invoice."""
    sujets = (concepts_de(etude.cle) | concepts_de(etude.titre)) - {"numero"}

    siens = {*map(singulier, mots_de(f"{etude.cle} {etude.titre}"))}

    def nomme(nom: str) -> bool:
        autres = " ".join(mot for mot in mots_de(nom) if singulier(mot) not in siens)
        propres = [s for s in sens_des_mots(autres) if not s & {"libelle", "societe", "dernier"}]
        distinct = etude.profil[nom].distinctes >= 0.7 * etude.profil.lignes
        return (
            distinct and all(sens & sujets for sens in propres) and "prenom" not in concepts_de(nom)
        )

    noms = [nom for nom in de_role(etude.roles, "categorie") if nom != etude.cle and nomme(nom)]
    return next(iter(noms), "") if etude.referencee or not etude.date else ""


def _axe(etude: Etude, colonne: Colonne) -> Axe:
    role, annotation = etude.roles[colonne.nom], lire_annotation(colonne.description)
    champs: dict[str, Any] = {"type": _TYPES.get(colonne.type, colonne.type)}
    synonymes = etude.synonymes(colonne.nom)
    if role == "annee":
        champs["type"] = "annee"
    elif role in ("date", "entree", "sortie"):
        champs |= _date(etude, colonne)
    elif role == "document":
        synonymes = [*synonymes, *filter(None, [sujet_du_code(colonne.nom)])]
        champs["indices"] = [
            etude.titre,
            *_choses_du_titre(etude, sujet_du_code(colonne.nom))[:1],
            *_noms_des_lignes(etude),
        ]
    elif role != "identifiant" and colonne.type == "texte":
        if concepts_de(colonne.nom) <= {"societe", "tiers", "libelle"} and concepts_de(
            colonne.nom
        ) - {"libelle"}:
            champs["indices"] = [
                "fournisseur" if etude.themes & {"fournisseur", "achat"} else "client"
            ]
        elif _est_un_intitule(etude, colonne.nom):
            champs["indices"] = _sortes_du_titre(etude)
        champs["graphies"] = _graphies(etude.profil[colonne.nom].valeurs)
    return Axe(
        table=etude.table.nom,
        colonne=colonne.nom,
        role=role,
        libelle=Texte(fr=libelle(colonne.nom)),
        description=Texte(fr=annotation.texte),
        synonymes=Mots(communs=synonymes),
        **champs,
    )


def _date(etude: Etude, colonne: Colonne) -> dict[str, Any]:
    cellules = [str(c) for c in etude.profil[colonne.nom].echantillon if c is not None]
    if colonne.type != "texte":
        return {"precision": lire_annotation(colonne.description).grain or "jour"}
    if not (cellules and MOIS_ECRIT.fullmatch(cellules[0])):
        return {"type": "horodatage"}
    sql = colonne_sql(etude.table.nom, colonne.nom)
    mois = f"substr({sql}, 4, 4) || '-' || substr({sql}, 1, 2)" if "/" in cellules[0] else sql
    return {"type": "date", "precision": "mois", "expression": etude.en_date(f"{mois} || '-01'")}


def _mois_en_deux_colonnes(etude: Etude, axes: dict[str, Axe]) -> dict[str, Axe]:
    """`Année` and `Mois`, in figures or in words, make a date where there is none."""
    mois = next((nom for nom in axes if sens_des_mots(nom) == (frozenset({"mois"}),)), "")
    if etude.roles.get(etude.date) != "annee" or not mois or "exercice" in plier(etude.date):
        return {}
    rangs = {str(rang): rang for rang in range(1, 13)} | {f"{r:02}": r for r in range(1, 13)}
    for langue in LANGUES:
        for noms in Locale(langue).months["format"].values():
            rangs |= {plier(nom).strip("."): rang for rang, nom in noms.items() if len(nom) > 2}
    valeurs = {v: rangs.get(plier(v).strip(". ")) for v in etude.profil[mois].valeurs}
    if not valeurs or None in valeurs.values():
        return {}
    annee, colonne = (colonne_sql(etude.table.nom, nom) for nom in (etude.date, mois))
    cas = " ".join(f"WHEN {ecrire_litteral(v)} THEN '-{r:02}-01'" for v, r in valeurs.items())
    jour = f"CAST({annee} AS VARCHAR) || CASE CAST({colonne} AS VARCHAR) {cas} END"
    date = {"type": "date", "role": "date", "precision": "mois", "graphies": {}}
    return {mois: axes[mois].model_copy(update=date | {"expression": etude.en_date(jour)})}


def _graphies(valeurs: dict[str, int]) -> dict[str, list[str]]:
    """`Lyon`, `LYON` and `lyon ` are one value, shown in its best-written form."""
    familles: dict[str, list[str]] = defaultdict(list)
    for valeur in valeurs:
        familles[" ".join(plier(valeur).split())].append(valeur)

    def soin(valeur: str) -> tuple[object, ...]:
        nette = valeur == " ".join(valeur.split())
        return nette, valeurs[valeur], not valeur.isupper(), not valeur.isascii(), valeur.istitle()

    classees = (sorted(f, key=soin, reverse=True) for f in familles.values() if len(f) > 1)
    return {usuelle: autres for usuelle, *autres in classees}
