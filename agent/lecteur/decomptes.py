"""`Combien de clients`: rows, the distinct values of an axis, or the units of a product."""

from agent.indicateurs import expressions as x
from agent.lecteur import faits
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de
from data.catalogue.mots import racine

PERSONNES = {"client", "fournisseur", "salarie", "commercial", "agent", "responsable", "medecin"}
PERSONNES |= {"donateur", "chauffeur", "formateur", "acheteur", "locataire", "transporteur"}
PERSONNES |= {"abonne", "participant", "patient", "assure", "demandeur", "tiers"}


def compter(phrase: Phrase, lien: Lien, verbe: Lien, *, datee: bool) -> x.Expression:
    """`verbe` is the measure, if any, that `ont commandé` or `vendus` implies."""
    axe, graphe = phrase.axe(lien), phrase.graphe
    citees = {autre.table for autre in phrase.liens if autre.table and autre is not verbe}
    if (unites := quantite_de(phrase, lien, verbe)) is not None:
        return unites
    phrase.douter(0.3 * any(valeur.nom == lien.nom for valeur in phrase.tous("valeur")))
    if not axe.entite:
        if _compte_ses_lignes(phrase, lien):
            return faits.decompte(phrase, axe.table)
        table = verbe.table if verbe.nom else faits.table_centrale(phrase.connaissance, citees)
        portee = x.Nom(verbe.nom) if verbe.nom else faits.lignes_de(phrase, table or axe.table)
        # Nothing of what happened is asked: the table that lists them is enough.
        if table != axe.table and not (verbe or datee) and citees <= {axe.table}:
            portee = faits.lignes_de(phrase, axe.table)
        return x.Agregat("compte", portee, lien.nom)
    if verbe.nom and verbe.table != axe.table:
        return x.Agregat("compte", x.Nom(verbe.nom), lien.nom)
    propres = faits.lignes_de(phrase, axe.table)
    table = faits.table_centrale(phrase.connaissance, citees, sauf=axe.table)
    if not table or phrase.est_une_ligne(lien):
        return faits.releves(phrase, axe.table) if not lien.cout else propres
    actifs = x.Agregat("compte", faits.lignes_de(phrase, table), lien.nom)
    if not all(graphe.mene_a_une_ligne(axe.table, autre) for autre in citees):
        return actifs
    if any(date.table == axe.table for date in phrase.tous("date")):
        return propres
    agissent = phrase.dit("action") or (datee and dit_distincts(phrase))
    if not datee:
        return phrase.supposer((0.15 * agissent, propres), (0.3 * (not agissent), actifs))
    nouveaux = [
        (0.1 + 0.2 * agissent, x.Nom(nom))
        for nom, mesure in phrase.mesures_dans(axe.table).items()
        if mesure.date and mesure.expression == "COUNT(*)"
    ]
    return phrase.supposer((0.08 * (not agissent), actifs), *nouveaux)


def _compte_ses_lignes(phrase: Phrase, lien: Lien) -> bool:
    """Rather than its distinct values."""
    axe, redits = phrase.axe(lien), (a for a in phrase.liens if a.nom == lien.nom and a is not lien)
    if any(phrase.avant(redit).est("par", "chaque") for redit in redits):
        raise Impasse
    if _est_une_sorte(phrase, lien) and not dit_distincts(phrase):
        return True
    # `Postes ouverts` are rows sooner than the titles in `Intitulé poste`.
    intitule = "libelle" in concepts_de(axe.colonne) and phrase.dit("valeur", "date")
    rares = a_peu_de_valeurs(phrase, lien) or (intitule and not (axe.cle or dit_distincts(phrase)))
    nue = len(phrase.liens) == 2
    return rares and phrase.supposer((0.1 * (not nue), False), (0.12 + 0.1 * nue, True))


def _est_une_sorte(phrase: Phrase, lien: Lien) -> bool:
    """`Combien de forfaits`, of a `Type forfait`, asks for passes and not for their kinds."""
    sorte = lien.est("axe") and "type" in concepts_de(phrase.axe(lien).colonne)
    return (
        sorte
        and lien.incomplet > 0.03
        and phrase.est_pluriel(lien)
        and phrase.dit("action", "valeur")
    )


def a_peu_de_valeurs(phrase: Phrase, lien: Lien, plafond: int = 3) -> bool:
    """`Combien de services` hardly counts lunch and dinner."""
    vu = phrase.vu(lien.nom)
    return 0 < vu.distinctes <= plafond and vu.remplies > 30


def dit_distincts(phrase: Phrase) -> bool:
    return any(racine(j.mot) in ("different", "distinct", "uniqu") for j in phrase.jetons)


def quantite_de(phrase: Phrase, lien: Lien, verbe: Lien) -> x.Expression | None:
    """`Combien de vélos vendus` are units, not references or rows."""
    axe, catalogue = phrase.axe(lien), phrase.catalogue
    entite = catalogue.axes.get(catalogue.entite(axe.table) or "")
    distincts = dit_distincts(phrase) or {"references", "reference"} & {*phrase.mots(lien)}
    if distincts or phrase.dit("aucun"):
        return None
    if entite and entite.quantite:
        valeur = lien.est("valeur") and (not verbe or verbe.table != axe.table)
        vendus = valeur or verbe.nom == entite.quantite
        return x.Nom(entite.quantite) if vendus else None
    sens = concepts_de(f"{axe.colonne} {axe.libelle.fr} {' '.join(axe.synonymes.tous())}")
    sorte = _est_une_sorte(phrase, lien)
    produit = sorte or sens & {"produit", "plat", "medicament", "famille", "unitaire"}
    # `Combien de fûts vendus`, whichever column has the kegs.
    vente = any("vendu" in concepts_de(jeton.mot) for jeton in phrase.jetons)
    colonne = sens if lien.est("axe") and not axe.entite else concepts_de(axe.colonne)
    vendu = vente and not phrase.concepts(lien) & colonne and "statut" not in sens
    if not (produit or vendu) or (lien.est("axe") and "famille" in sens):
        return None
    table = faits.table_centrale(phrase.connaissance, [axe.table])
    quantites = [
        nom
        for nom in faits.de_role(phrase, table, "quantite")
        if concepts_de(catalogue.mesures[nom].colonne) & {"quantite", "nombre" * vente}
    ]
    # What is left is the stock, and not what came in.
    niveaux = faits.de_role(phrase, table, "niveau")
    if niveaux and phrase.contient("reste", "left"):
        return phrase.supposer(
            *(
                (0.03 * rang, x.Nom(nom))
                for rang, nom in enumerate(niveaux[::-1])
                if not faits.est_monetaire(catalogue.mesures[nom])
            ),
            (0.3, None),
        )
    if not quantites:
        return None
    vendus = verbe.nom in quantites or lien.est("valeur") or (vente and axe.entite) or sorte
    dits = concepts_de(" ; ".join(jeton.mot for jeton in phrase.jetons)) - {"quantite"}
    dites = [nom for nom in quantites if concepts_de(catalogue.mesures[nom].colonne) & dits]
    unites = x.Nom(verbe.nom if verbe.nom in quantites else (dites or quantites)[0])
    return phrase.supposer((0.25 * (not vendus), unites), (0.2 * vendus, None))


def compter_sans_nom(phrase: Phrase, table: str, verbe: Lien) -> x.Expression:
    """`Combien de démissions`, `combien de CDD`: the rows that the filter leaves."""
    chose = phrase.apres(next(iter(phrase.tous("compte", "max", "min")), RIEN), "non")
    sorte = chose.est("valeur") and chose.nom in phrase.catalogue.axes
    if sorte and (unites := quantite_de(phrase, chose, verbe)):
        return unites
    if not table:
        raise Impasse
    if not sorte and any("ligne" in phrase.concepts(nom) for nom in phrase.tous("axe")):
        return faits.lignes_de(phrase, table)
    if sorte and (porteurs := _porteurs(phrase, chose)):
        # `Restaurants différents` are customers of that type, and `femmes` people of that sex.
        lignes, axes = faits.lignes_de(phrase, table), phrase.catalogue.axes
        personnes = (
            nom for nom in porteurs if concepts_de(axes[nom].colonne) & {"salarie", "agent"}
        )
        # And those who were billed, or had something, are neither invoices nor things.
        agit = phrase.apres(chose).est("avec") or phrase.precede_de(
            phrase.apres(chose), "on", "nous"
        )
        acteurs = (n for n in porteurs if agit and concepts_de(axes[n].colonne) & PERSONNES)
        if nom := porteurs[0] if dit_distincts(phrase) else next(personnes, next(acteurs, "")):
            return phrase.supposer((0.03, x.Agregat("compte", lignes, nom)), (0.12, lignes))
    entite = sorte and chose.table != table and phrase.catalogue.entite(chose.table)
    if entite and any(map(phrase.est_une_ligne, phrase.liens[phrase.liens.index(chose) + 2 :])):
        return x.Agregat("compte", faits.lignes_de(phrase, table), entite)
    return faits.decompte(phrase, table)


def _porteurs(phrase: Phrase, valeur: Lien) -> list[str]:
    """The things, each of which has only one value of that axis, the fewest first."""
    connaissance, genre = phrase.connaissance, phrase.axe(valeur)
    tailles = {
        nom: vu.distinctes
        for nom, axe in phrase.axes_dans(genre.table).items()
        if axe.role in ("categorie", "identifiant") and not axe.entite
        if phrase.vu(valeur.nom).distinctes < (vu := phrase.vu(nom)).distinctes < vu.remplies / 2
        if connaissance.determine(axe, genre)
    }
    return sorted(tailles, key=tailles.__getitem__)
