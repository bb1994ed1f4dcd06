"""What a question measures, whether it names it, counts it or leaves it to be understood."""

from agent.indicateurs import expressions as x
from agent.lecteur import dates, durees, faits
from agent.lecteur.axes import SUPERLATIFS, Axes
from agent.lecteur.decomptes import a_peu_de_valeurs, compter, compter_sans_nom
from agent.lecteur.grammaire import liste
from agent.lecteur.grandeurs import Grandeur, lire_grandeurs
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase, nomme_des_lignes
from data.catalogue.lexique import concepts_de, natures_de

_ANNONCES = ("moyenne", "mediane", "somme", "argent", "non", "max", "min")


def lire_mesures(phrase: Phrase, axes: Axes, table: str, *, datee: bool) -> list[Grandeur]:
    """Empty if the question says nothing of what to measure."""
    grandeurs, verbe = lire_grandeurs(phrase)
    grandeurs = _prix_de_l_unite(phrase, grandeurs, table) + _durees(phrase, grandeurs, table)
    if not grandeurs and phrase.premier("argent") and not faits.est_monetaire(phrase.mesure(verbe)):
        verbe = RIEN
    for lien in axes.comptes:
        if grandeurs and not _sont_enumeres(phrase, lien, grandeurs[0].liens[0]):
            phrase.douter(0.35)
        grandeurs.append(Grandeur(compter(phrase, lien, verbe, datee=datee), (lien,)))
    grandeurs += _sans_nom(phrase, grandeurs, axes, table, verbe)
    # `Quelle part des dossiers est vendue avec…` is a share of those rows.
    lignes = phrase.est_une_ligne(phrase.apres(phrase.premier("part")))
    if not grandeurs and verbe and not (lignes and phrase.opter(oui=0, non=0.12)):
        grandeurs = [Grandeur(verbe.formule, (verbe,))]
    elif verbe and all(faits.est_un_decompte(phrase, g.formule) for g in grandeurs):
        # `Combien de factures coûteuses`: the word picks rows, and counting them all ignores it.
        utile = any(verbe.nom in x.noms_lus(g.formule) for g in grandeurs)
        comptee = phrase.avant(verbe).est("compte") and phrase.est_pluriel(verbe)
        ventes = comptee and concepts_de(phrase.mots(verbe)[0]) & {"ca", "achat"}
        phrase.douter(0.15 * (not utile and not ventes), "ignore")
    phrase.prendre_tous("compte")
    return sorted(grandeurs, key=lambda g: g.liens[0].debut if g.liens else 0)


def _prix_de_l_unite(phrase: Phrase, grandeurs: list[Grandeur], table: str) -> list[Grandeur]:
    """`À combien revient un clic` asks for a sum of money, over the number of clicks."""
    combien = phrase.premier("combien")
    mesures = faits.mesures_lues(phrase, (g.formule for g in grandeurs)) if combien else []
    if not (mesures and mesures[0].role == "quantite"):
        return grandeurs
    unite, *autres = grandeurs
    # `Combien pèse le tonnage` asks for no price.
    articles = liste("unes") if phrase.mots(combien)[0] == "a" else ("un", "une")
    if phrase.est_pluriel(unite.liens[0]) or not phrase.precede_de(unite.liens[0], *articles):
        return grandeurs
    argent = autres[0].formule if autres else faits.montant(phrase, table)
    phrase.douter(0.1, "suppose")
    return [Grandeur(x.Operation("/", argent, unite.formule), unite.liens)]


def _sont_enumeres(phrase: Phrase, un: Lien, autre: Lien) -> bool:
    """A count and a measure with no `et` between them are hardly two figures."""
    debut, fin = sorted((un.debut, autre.debut))
    entre = [lien for lien in phrase.liens if debut < lien.debut <= fin]
    return any(phrase.est_coordonne(lien) or lien.est("avec") for lien in entre)


def _durees(phrase: Phrase, grandeurs: list[Grandeur], table: str) -> list[Grandeur]:
    mot, compte = phrase.premier("duree"), phrase.premier("compte")
    unite = phrase.apres(compte, "moyenne", "mediane")
    if not mot and unite.est("jour", "heure", "minute", "mois"):
        mot = compte
    if not mot and not grandeurs and phrase.premier("date"):
        mot = phrase.premier("rapide", "lent") or phrase.premier("jour", "heure")
    if not mot:
        return []
    if mot.est("duree", "compte"):
        phrase.prendre(mot)
    for grandeur in grandeurs:
        mesure = phrase.mesure_de(grandeur.formule)
        if isinstance(grandeur.formule, x.Duree) or (mesure and durees.est_du_temps(mesure)):
            return []
    phrase.douter(0.3 * bool(grandeurs))
    if not phrase.premier("date") and not grandeurs:
        colonnes = durees.colonnes_de_temps(phrase, table, 0.05)
        if nommee := phrase.supposer(*colonnes, (0.15 * bool(colonnes), None)):
            return [Grandeur(nommee, (mot,))]
    return [Grandeur(durees.lire_duree(phrase, table), (mot,))]


def _sans_nom(
    phrase: Phrase, grandeurs: list[Grandeur], axes: Axes, table: str, verbe: Lien
) -> list[Grandeur]:
    """`Nombre` and `montant`, where no axis or measure follows to say of what."""
    trouvees = []
    for mot in phrase.libres("compte"):
        if _compte_des_lignes(phrase, mot, grandeurs, axes, verbe):
            trouvees.append(Grandeur(compter_sans_nom(phrase, table, verbe), (mot,)))
    for mot in phrase.prendre_tous("argent"):
        mesures = [phrase.mesure_de(g.formule) for g in (*grandeurs, *trouvees)]
        mesures += [phrase.mesure(verbe)] * (not mesures)
        # In `freight as a share of the amount`, the last word is a figure of its own.
        tout = len(grandeurs) == 1 and grandeurs[0].liens[0].fin <= phrase.premier("part").debut
        tout &= phrase.premier("part").fin <= mot.debut and phrase.mots(mot)[0].isalpha()
        if not tout and any(m and (faits.est_monetaire(m) or m.role == "prix") for m in mesures):
            continue
        if not tout and _en_annonce_une(phrase, mot, grandeurs):
            # Where nothing is in euros, `valeur` is any figure.
            euros = any(map(faits.est_monetaire, phrase.catalogue.mesures.values()))
            vague = phrase.mots(mot)[0] in ("somme", "amount", *("valeur", "value") * (not euros))
            phrase.douter(0.1 if vague and not axes.comptes else 0.4)
            continue
        propres = (phrase.axe(nom).montant for nom in axes.noms if phrase.est_une_ligne(nom))
        propre = "" if phrase.catalogue.mesure_par_defaut else next(filter(None, propres), "")
        trouvees.append(Grandeur(x.Nom(propre) if propre else faits.montant(phrase, table), (mot,)))
    return trouvees


def _en_annonce_une(phrase: Phrase, mot: Lien, grandeurs: list[Grandeur]) -> bool:
    """With no `et`, `nombre` or `montant` is no figure of its own beside those that are named."""
    liens = (lien for grandeur in grandeurs for lien in grandeur.liens)
    return bool(grandeurs) and not any(map(phrase.est_coordonne, (mot, *liens)))


def _compte_des_lignes(
    phrase: Phrase, mot: Lien, grandeurs: list[Grandeur], axes: Axes, verbe: Lien
) -> bool:
    suite = phrase.apres(mot, *_ANNONCES, *["valeur"] * bool(axes.comptes))
    suite = RIEN if phrase.precede_de(suite, "et", "and") else suite
    nommee = any(suite in grandeur.liens for grandeur in grandeurs)
    combien = phrase.mots(mot)[0] in ("combien", "cb", "volume")
    if combien and phrase.dit("part") and not phrase.precede_de(suite, "de", "d"):
        return False  # `pèse combien, en %`
    if nommee and suite.est("mesure") and "en" not in phrase.petits(suite):
        partielle = suite.incomplet and "ca" not in phrase.concepts(suite)
        if partielle or not combien or (suite.vague and phrase.est_pluriel(suite)):
            # A number of refunds is not their amount.
            phrase.douter(0.25 * faits.est_monetaire(phrase.mesure(suite)))
    if nommee or axes.comptes or phrase.apres(mot).est("argent"):
        return False
    if _en_annonce_une(phrase, mot, grandeurs):
        argent = faits.est_monetaire(phrase.mesure_de(grandeurs[0].formule))
        phrase.douter(0.3 * (argent and not combien))
        return False
    if not verbe or (suite is not verbe and suite.est("valeur", "date")):
        return True
    direct = verbe is suite and phrase.petits(verbe) <= {"de", "d", "en"}
    somme = combien and "en" not in phrase.petits(mot)
    somme &= direct or not phrase.precede_de(suite, "de", "d")
    vendus = somme or not faits.est_monetaire(phrase.mesure(verbe))
    return not phrase.opter(oui=0.2 * (not vendus), non=0.15 * vendus)


def mesures_sous_entendues(
    phrase: Phrase, axes: Axes, table: str, *, datee: bool
) -> list[Grandeur]:
    """`Départs par année`, `meilleurs clients`, `tickets urgents`."""
    superlatif = phrase.premier(*SUPERLATIFS)
    if phrase.prendre_tous("souvent") or phrase.dit("charge", "effectif", "aucun", "nouveau"):
        if noms := [*filter(phrase.est_une_ligne, axes.noms)] or axes.noms * phrase.dit("aucun"):
            return [Grandeur(compter(phrase, noms[0], RIEN, datee=True))]
        return [Grandeur(faits.decompte(phrase, table))]
    if superlatif.est("rapide", "lent"):
        choisie = phrase.supposer(*durees.colonnes_de_temps(phrase, table, 0.05), (0.15, None))
        return [Grandeur(choisie or durees.lire_duree(phrase, table))]
    chiffre, combien = phrase.premier("combien", "moyenne", "mediane"), phrase.premier("combien")
    comptees = (phrase.avant(v, "non").est("max", "min", "par") for v in phrase.tous("valeur"))
    if not combien and (phrase.premier("date") or any(comptees)):
        paiements = "paiement" in phrase.concepts(phrase.premier("date")) and not axes.noms
        if paiements and phrase.supposer((0.03, True), (0.22, False)):
            return [Grandeur(faits.montant(phrase, table))]
        return [Grandeur(compter_sans_nom(phrase, table, RIEN))]
    nom = next(iter(axes.noms), RIEN)
    precise_le_sujet = superlatif and axes.sujet and not phrase.est_une_ligne(nom)
    reparti = phrase.avant(nom).est("repartition") and a_peu_de_valeurs(phrase, nom)
    calcul = phrase.premier("somme", "hausse", "baisse", "contribution", "tendance")
    if nom and not (precise_le_sujet or combien or reparti):
        if not phrase.est_une_ligne(nom) or not _plutot_son_montant(phrase, nom, chiffre, axes):
            chose = "entites" in natures_de(phrase.concepts(nom))
            phrase.douter(0.25 * (not chose and not nomme_des_lignes(phrase.axe(nom))), "suppose")
            axes.comptes.append(axes.noms.pop(0))
            return [Grandeur(compter(phrase, nom, RIEN, datee=datee), (nom,))]
    elif not (chiffre or superlatif or calcul or (datee and phrase.premier("cumul"))):
        return []
    # In `retard moyen`, the first word is what is averaged, and no filter on a sum of money.
    voisins = [phrase.voisin(chiffre, pas) for pas in (-1, 1)]
    voisins += [phrase.apres(superlatif)] * (superlatif.est("pire") and bool(axes.sujet))
    if not chiffre.est("combien") and any(voisin.est("valeur") for voisin in voisins):
        phrase.douter(0.2, "suppose")
    return [Grandeur(_chiffre_principal(phrase, axes, table, superlatif))]


def _plutot_son_montant(phrase: Phrase, nom: Lien, chiffre: Lien, axes: Axes) -> bool:
    """`Total des factures` is a sum of money, and `tickets par mois` a number of rows."""
    if not any(map(faits.est_monetaire, phrase.mesures_dans(nom.table).values())):
        return False
    if chiffre and all(groupe.est("axe") for groupe in axes.groupes):
        return True
    total = phrase.avant(nom).est("somme") and "des" in phrase.petits(nom)
    sens, mots = phrase.concepts(nom), "".join(phrase.mots(nom))
    facture = sens & {"facture", "note_frais", "piece"} or "factur" in mots
    total = total or natures_de(sens) == {"montants"}
    cout = 0 if total else 0.08 if facture else 0.25
    return phrase.supposer((cout, True), (0.2 * total, False))


def _chiffre_principal(phrase: Phrase, axes: Axes, table: str, superlatif: Lien) -> x.Expression:
    sujet = axes.sujet
    if phrase.est_une_ligne(sujet) and phrase.axe(sujet).montant:
        phrase.douter(0.04, "suppose")
        return x.Nom(phrase.axe(sujet).montant)
    montants = filter(faits.est_monetaire, phrase.catalogue.mesures.values())
    argent = any(phrase.graphe.mene_a_une_ligne(montant.table, table) for montant in montants)
    seules = faits.de_role(phrase, table, "quantite", "niveau")
    # The longest boat and the first reason are not those that bring in the most.
    taille = liste("tailles") & {*phrase.mots(superlatif)}
    autre = taille or (sujet.nom and faits.est_un_motif(phrase, sujet))
    autre = autre or (not superlatif and faits.est_du_personnel(phrase, table))
    options: list[tuple[float, x.Expression | None]] = [(0.26 if autre else 0.01, None)] * argent
    options += [(0.25 if argent else 0.1 * len(seules), x.Nom(nom)) for nom in seules[:3]]
    if superlatif or autre or not options:
        # What one does `le plus` may be what one does most often.
        seul = phrase.mots(superlatif)[-1:] in (["plus"], ["moins"])
        cout = 0.12 if seul and phrase.dit("creux", "action") else 0.25 if argent else 0.15
        options.append((cout, faits.decompte(phrase, table)))
    return phrase.supposer(*options) or faits.montant(phrase, table)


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
