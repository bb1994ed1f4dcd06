"""What a question measures, whether it names it, counts it or leaves it to be understood."""

from agent.indicateurs import expressions as x
from agent.indicateurs.libelles import Libelles
from agent.lecteur import dates, durees, faits
from agent.lecteur.axes import SUPERLATIFS, Axes
from agent.lecteur.decomptes import a_peu_de_valeurs, compter, compter_sans_nom
from agent.lecteur.grandeurs import Grandeur, lire_grandeurs
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de, natures_de

_TAILLES = {
    "long",
    "longue",
    "longest",
    "court",
    "courte",
    "shortest",
    "grand",
    "grande",
    "petit",
    "petite",
}
_ANNONCES = ("moyenne", "mediane", "somme", "argent", "non", "max", "min")


def lire_mesures(phrase: Phrase, axes: Axes, table: str, *, datee: bool) -> list[Grandeur]:
    """Empty if the question says nothing of what to measure."""
    grandeurs, verbe = lire_grandeurs(phrase)
    grandeurs += _durees(phrase, grandeurs, table)
    if not grandeurs and phrase.premier("argent") and not faits.est_monetaire(phrase.mesure(verbe)):
        verbe = RIEN
    for lien in axes.comptes:
        if grandeurs and not _sont_enumeres(phrase, lien, grandeurs[0].liens[0]):
            phrase.douter(0.35)
        grandeurs.append(Grandeur(compter(phrase, lien, verbe, datee=datee), (lien,)))
    grandeurs += _sans_nom(phrase, grandeurs, axes, table, verbe)
    if not grandeurs and verbe:
        grandeurs = [Grandeur(verbe.formule, (verbe,))]
    elif verbe and all(faits.est_un_decompte(phrase, g.formule) for g in grandeurs):
        # `Combien de factures coûteuses`: the word picks rows, and counting them all ignores it.
        utile = any(verbe.nom in x.noms_lus(g.formule) for g in grandeurs)
        comptee = phrase.voisin(verbe, -1).est("compte") and phrase.est_pluriel(verbe)
        ventes = comptee and concepts_de(phrase.mots(verbe)[0]) & {"ca", "achat"}
        phrase.douter(0.15 * (not utile and not ventes), "ignore")
    phrase.prendre_tous("compte")
    return sorted(grandeurs, key=lambda g: g.liens[0].debut if g.liens else 0)


def _sont_enumeres(phrase: Phrase, un: Lien, autre: Lien) -> bool:
    """A count and a measure with no `et` between them are hardly two figures."""
    debut, fin = sorted((un.debut, autre.debut))
    entre = [lien for lien in phrase.liens if debut < lien.debut <= fin]
    return any(phrase.est_coordonne(lien) or lien.est("avec") for lien in entre)


def _durees(phrase: Phrase, grandeurs: list[Grandeur], table: str) -> list[Grandeur]:
    mot = phrase.premier("duree")
    compte = phrase.premier("compte")
    if (
        not mot
        and compte
        and phrase.voisin(compte, 1, "moyenne", "mediane").est("jour", "heure", "minute", "mois")
    ):
        mot = compte
    if not mot and not grandeurs and phrase.premier("date"):
        mot = phrase.premier("rapide", "lent") or phrase.premier("jour", "heure")
    if not mot:
        return []
    if mot.est("duree", "compte"):
        phrase.prendre(mot)
    for grandeur in grandeurs:
        mesure = faits.mesure_de(phrase, grandeur.formule)
        if isinstance(grandeur.formule, x.Duree) or (mesure and faits.est_du_temps(mesure)):
            return []
    phrase.douter(0.3 * bool(grandeurs))
    if not phrase.premier("date") and not grandeurs:
        colonnes = faits.durees_de(phrase, table)
        nommee = phrase.choisir(
            *((0.05 + doute, x.Nom(n)) for doute, n in faits.parmi_les_durees(phrase, table)),
            (0.15 * bool(colonnes), None),
            doute="suppose",
        )
        if nommee:
            return [Grandeur(nommee, (mot,))]
    return [Grandeur(durees.lire_duree(phrase, table), (mot,))]


def _sans_nom(
    phrase: Phrase, grandeurs: list[Grandeur], axes: Axes, table: str, verbe: Lien
) -> list[Grandeur]:
    """`Nombre` and `montant`, where no axis or measure follows to say of what."""
    trouvees = []
    # `Il y en a pour combien` asks for a sum.
    phrase.douter(0.3 * ("pour" in phrase.petits(phrase.premier("compte")) and bool(axes.comptes)))
    for mot in phrase.libres("compte"):
        suite = (
            phrase.voisin(mot, 1, *_ANNONCES, "valeur")
            if axes.comptes
            else phrase.voisin(mot, 1, *_ANNONCES)
        )
        suite = RIEN if phrase.petits(suite) & {"et", "and"} else suite
        nommee = next((g for g in grandeurs if suite in g.liens), None)
        if (
            nommee
            and suite.est("mesure")
            and "en" not in phrase.petits(suite)
            and (
                (
                    suite.doutes.get("incomplet")
                    and "ca" not in concepts_de(" ".join(phrase.mots(suite)))
                )
                or phrase.mots(mot)[0] not in ("combien", "cb", "volume")
                or (suite.cible.vague and phrase.est_pluriel(suite))
            )
        ):
            # A number of refunds is not their amount.
            phrase.douter(0.25 * faits.est_monetaire(phrase.mesure(suite)))
        if nommee or axes.comptes or phrase.voisin(mot, 1).est("argent"):
            continue
        if grandeurs and not (
            phrase.est_coordonne(mot)
            or any(phrase.est_coordonne(lien) for g in grandeurs for lien in g.liens)
        ):
            mesure = faits.mesure_de(phrase, grandeurs[0].formule)
            phrase.douter(
                0.3
                * (
                    phrase.mots(mot)[0] not in ("combien", "cb", "volume")
                    and faits.est_monetaire(mesure)
                )
            )
            continue
        if verbe and (suite is verbe or not suite.est("valeur", "date")):
            somme = phrase.mots(mot)[0] in ("combien", "cb", "volume")
            somme &= (
                verbe is suite and not phrase.petits(verbe) - {"de", "d", "en"}
            ) or not phrase.petits(suite) & {"de", "d"}
            somme &= "en" not in phrase.petits(mot)
            vendus = somme or not faits.est_monetaire(phrase.mesure(verbe))
            if phrase.choisir((0.2 * (not vendus), True), (0.15 * vendus, False)):
                continue
        trouvees.append(Grandeur(compter_sans_nom(phrase, table, verbe), (mot,)))
    for mot in phrase.prendre_tous("argent"):
        mesures = [faits.mesure_de(phrase, g.formule) for g in (*grandeurs, *trouvees)]
        mesures += [phrase.mesure(verbe)] * (not mesures)
        if any(m and (faits.est_monetaire(m) or m.role == "prix") for m in mesures):
            continue
        if (
            grandeurs
            and not phrase.est_coordonne(mot)
            and not any(phrase.est_coordonne(lien) for g in grandeurs for lien in g.liens)
        ):
            # Where nothing is in euros, `valeur` is any figure.
            euros = any(map(faits.est_monetaire, phrase.catalogue.mesures.values()))
            vague = phrase.mots(mot)[0] in ("somme", "amount", *("valeur", "value") * (not euros))
            phrase.douter(0.1 if vague and not axes.comptes else 0.4)
            continue
        ligne = next(
            (lien for lien in axes.noms if phrase.axe(lien).montant and phrase.est_une_ligne(lien)),
            RIEN,
        )
        propre = ligne and not phrase.catalogue.mesure_par_defaut
        trouvees.append(
            Grandeur(
                x.Nom(phrase.axe(ligne).montant) if propre else faits.montant(phrase, table), (mot,)
            )
        )
    return trouvees


def mesures_sous_entendues(
    phrase: Phrase, axes: Axes, table: str, *, datee: bool
) -> list[Grandeur]:
    """`Départs par année`, `meilleurs clients`, `tickets urgents`."""
    superlatif = phrase.premier(*SUPERLATIFS)
    if phrase.prendre_tous("souvent") or phrase.dit("charge", "effectif", "aucun"):
        noms = [n for n in axes.noms if phrase.est_une_ligne(n)] or (
            axes.noms if phrase.dit("aucun") else []
        )
        return [
            Grandeur(
                compter(phrase, noms[0], RIEN, datee=True)
                if noms
                else faits.decompte(phrase, table)
            )
        ]
    if superlatif.est("rapide", "lent"):
        colonnes = [(0.05 + d, x.Nom(nom)) for d, nom in faits.parmi_les_durees(phrase, table)]
        choisie = phrase.choisir(*colonnes, (0.15, None), doute="suppose")
        return [Grandeur(choisie or durees.lire_duree(phrase, table))]
    chiffre = phrase.premier("combien", "moyenne", "mediane")
    evenement = phrase.premier("date") or any(
        lien.est("valeur") and phrase.voisin(lien, -1, "non").est("max", "min", "par")
        for lien in phrase.liens
    )
    if evenement and not phrase.premier("combien"):
        paiements = "paiement" in concepts_de(" ".join(phrase.mots(phrase.premier("date"))))
        if (
            paiements
            and not axes.noms
            and phrase.choisir((0.03, True), (0.22, False), doute="suppose")
        ):
            return [Grandeur(faits.montant(phrase, table))]
        return [Grandeur(compter_sans_nom(phrase, table, RIEN))]
    if (
        axes.noms
        and not (superlatif and axes.sujet and not phrase.est_une_ligne(axes.noms[0]))
        and not phrase.premier("combien")
        and not (
            phrase.voisin(axes.noms[0], -1).est("repartition")
            and a_peu_de_valeurs(phrase, axes.noms[0])
        )
    ):
        nom = axes.noms[0]
        if not phrase.est_une_ligne(nom) or not _plutot_son_montant(phrase, nom, chiffre, axes):
            axe = phrase.axe(nom)
            chose = axe.entite or "entites" in natures_de(concepts_de(" ".join(phrase.mots(nom))))
            phrase.douter(0.25 * (not chose and axe.role != "document"), "suppose")
            axes.comptes.append(axes.noms.pop(0))
            return [Grandeur(compter(phrase, nom, RIEN, datee=datee), (nom,))]
    elif not (
        chiffre
        or superlatif
        or phrase.premier("somme", "hausse", "baisse", "contribution", "tendance")
        or (datee and phrase.premier("cumul"))
    ):
        return []
    # In `retard moyen`, the first word is what is averaged, and no filter on a sum of money.
    voisins = [phrase.voisin(chiffre, pas) for pas in (-1, 1)]
    voisins += [phrase.voisin(superlatif, 1)] * (superlatif.est("pire") and bool(axes.sujet))
    phrase.douter(
        0.2 * (not chiffre.est("combien") and any(v.est("valeur") for v in voisins)), "suppose"
    )
    return [Grandeur(_chiffre_principal(phrase, axes, table, superlatif))]


def _plutot_son_montant(phrase: Phrase, nom: Lien, chiffre: Lien, axes: Axes) -> bool:
    """`Total des factures` is a sum of money, and `tickets par mois` a number of rows."""
    if not any(
        faits.est_monetaire(m) for m in phrase.catalogue.mesures.values() if m.table == nom.table
    ):
        return False
    if chiffre and not any(not g.est("axe") for g in axes.groupes):
        return True
    total = phrase.voisin(nom, -1).est("somme") and "des" in phrase.petits(nom)
    sens = concepts_de(" ".join(phrase.mots(nom)))
    facture = bool(sens & {"facture", "note_frais", "piece"}) or "factur" in "".join(
        phrase.mots(nom)
    )
    total = total or natures_de(sens) == {"montants"}
    cout = 0 if total else 0.08 if facture else 0.25
    return phrase.choisir((cout, True), (0.2 * total, False), doute="suppose")


def _chiffre_principal(phrase: Phrase, axes: Axes, table: str, superlatif: Lien) -> x.Expression:
    catalogue, sujet = phrase.catalogue, axes.sujet
    if phrase.est_une_ligne(sujet) and phrase.axe(sujet).montant:
        phrase.douter(0.04, "suppose")
        return x.Nom(phrase.axe(sujet).montant)
    graphe = phrase.connaissance.graphe
    argent = any(
        faits.est_monetaire(m) and graphe.mene_a_une_ligne(m.table, table)
        for m in catalogue.mesures.values()
    )
    seules = faits.de_role(phrase, table, "quantite", "niveau")
    # The longest boat and the first reason are not those that bring in the most.
    autre = _TAILLES & {*phrase.mots(superlatif)} or (
        sujet.nom and "motif" in concepts_de(phrase.axe(sujet).colonne)
    )
    options: list[tuple[float, x.Expression | None]] = [(0.26 if autre else 0.01, None)] * argent
    options += [(0.25 if argent else 0.1 * len(seules), x.Nom(nom)) for nom in seules[:3]]
    if superlatif or not options:
        # What one does `le plus` may be what one does most often.
        souvent = phrase.dit("creux", "action") and phrase.mots(superlatif)[-1:] in (
            ["plus"],
            ["moins"],
        )
        options.append(
            (0.12 if souvent else 0.25 if argent else 0.15, faits.decompte(phrase, table))
        )
    return phrase.choisir(*options, doute="suppose") or faits.montant(phrase, table)


def dater(phrase: Phrase, grandeurs: list[Grandeur], *, datee: bool) -> list[Grandeur]:
    """`Entrées et sorties par an` are one count, by two dates."""
    evenements = [*{lien.nom: lien for lien in phrase.prendre_tous("date")}.values()]
    if len(evenements) > 1:
        if len(grandeurs) > 1 or not (phrase.est_coordonne(evenements[1]) or phrase.dit("vs")):
            raise Impasse
        phrase.prendre_tous("vs")
    return [
        Grandeur(dates.selon(phrase, g.formule, evenement, datee=datee), g.liens)
        for evenement in evenements
        for g in grandeurs
    ] or grandeurs


def unite_de(phrase: Phrase, formule: x.Expression) -> str:
    return Libelles(phrase.connaissance).unite(formule)
