"""The measures that a question names, and the arithmetic that it spells out between them."""

from dataclasses import dataclass

from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import budgets_de, tables_a_part
from agent.lecteur import faits
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.noms import index_des_noms
from agent.lecteur.notions import mesure_du_concept
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concept, concepts_de, natures_de

FONCTIONS = ("somme", "moyenne", "mediane")
_TRANSPARENTS = (*FONCTIONS, "argent", "grandeur", "compte", "periode")
_SIGNES = {"plus": "+", "moins": "-", "fois": "*", "ratio": "/", "par": "/"}
_REFERENCES = {"budget", "prevu", "objectif", "debit", "precedent", "seuil"}


@dataclass(frozen=True)
class Grandeur:
    formule: x.Expression
    liens: tuple[Lien, ...] = ()


def lire_grandeurs(phrase: Phrase) -> tuple[list[Grandeur], Lien]:
    """Those that it asks for, and a measure that it only implies by a verb or a vague noun."""
    liens = phrase.prendre_tous("mesure")
    nettes = [lien for lien in liens if not lien.vague or _est_un_terme(phrase, lien)]
    vagues = [lien for lien in liens if lien not in nettes]
    verbe = min(vagues, key=lambda lien: lien.cout, default=RIEN)
    for vague in vagues:
        if vague.formule not in [lien.formule for lien in (*nettes, *[verbe] * (not nettes))]:
            # What matters is the measure that was named: the vague word's own doubt is moot.
            # A price is no revenue, though, and a rate no amount.
            roles = {m.role for m in map(phrase.mesure, nettes) if m}
            somme = concepts_de(phrase.mots(vague)[0]) & {"montant", "cout"}
            prix = "prix" in roles or bool(somme and roles == {"taux"})
            phrase.douter(0.25 * prix or 0.02, "ignore")
        # But `subventions` is no other word for a file's takings.
        autre = vague.cout > 0.2 and "montants" in natures_de(concepts_de(phrase.mots(vague)[0]))
        phrase.douter(0.2 * (autre and vague is not verbe), "ignore")
        if (nettes or vague is not verbe) and len(phrase.mots(vague)) == 1 and not autre:
            phrase.sans_effet.add(vague)
            phrase.douter(-vague.synonyme / 2, "synonyme")
            phrase.douter(-vague.incomplet / 2, "incomplet")
    phrase.douter(0.2 * any(_est_contredite(phrase, lien) for lien in nettes), "suppose")
    grandeurs = _taxer(phrase, _enchainer(phrase, nettes))
    calculees = [grandeur for grandeur in grandeurs if len(grandeur.liens) > 1]
    if calculees and "(" in phrase.texte:
        grandeurs = calculees  # `taux de marge (marge / CA)` says the same thing twice.
    distinctes: dict[x.Expression, Grandeur] = {}
    for grandeur in grandeurs:
        premier, connue = grandeur.liens[0], distinctes.get(grandeur.formule)
        if distinctes and not connue and not _est_enumeree(phrase, premier):
            phrase.douter(0.35)
        liens_connus = connue.liens if connue else ()
        distinctes[grandeur.formule] = Grandeur(grandeur.formule, liens_connus + grandeur.liens)
    return [*distinctes.values()], verbe


def _est_contredite(phrase: Phrase, lien: Lien) -> bool:
    """`Quantités vendues` are not the `Qté reçue`, though one word of it matches."""

    def faits_de(texte: str) -> set[str]:
        concepts = concepts_de(texte)
        return {nom for nom in concepts if concept(nom).nature in ("evenements", "etats", "verbes")}

    if not ((mesure := phrase.mesure(lien)) and (siens := faits_de(mesure.colonne))):
        return False
    verbes = [lien for lien in phrase.couverture if lien.est("action", "aparte")]
    verbes += [lien for lien in phrase.tous("mesure") if lien.vague]
    dits = faits_de(" ; ".join(phrase.mots(*sorted(verbes, key=lambda lien: lien.debut))))
    return bool(dits) and not siens & (dits | faits_de(" ".join(phrase.mots(lien))))


def _taxer(phrase: Phrase, grandeurs: list[Grandeur]) -> list[Grandeur]:
    """In `panier moyen TTC`, the last word says which amount the formula is of."""
    if len(grandeurs) != 2 or grandeurs[0].liens[0].nom:
        return grandeurs
    formule, taxe = grandeurs
    if phrase.concepts(taxe.liens[0]) not in ({"ht"}, {"ttc"}):
        return grandeurs
    if not (noms := faits.noeuds(x.Nom, formule.formule)):
        raise Impasse
    taxee = formule.formule.transformer(lambda noeud: taxe.formule if noeud == noms[0] else noeud)
    return [Grandeur(taxee, formule.liens)]


def _est_un_terme(phrase: Phrase, lien: Lien) -> bool:
    """Beside an operator or in a list, even a vague word is a measure of its own."""
    avant, apres = (phrase.voisin(lien, pas, *_TRANSPARENTS) for pas in (-1, 1))
    operateurs = (*_SIGNES, "vs")
    if apres.est("mesure") and apres.debut == lien.fin:
        return False  # `CA brut`
    partage = avant.est("part") or apres.est("part") or "dans" in phrase.petits(lien)
    return (
        (avant.est(*operateurs) and phrase.avant(avant, *_TRANSPARENTS).est("mesure"))
        or (apres.est(*operateurs) and phrase.apres(apres, *_TRANSPARENTS).est("mesure"))
        or (apres.est("mesure") and _divise(phrase, apres))
        or (avant.est("mesure") and phrase.precede_de(lien, "sur", "et", "and"))
        or (apres.est("mesure", "taux") and phrase.precede_de(apres, "et", "and"))
        or (partage and phrase.dit("part") and len(phrase.tous("mesure")) > 1)
    )


def _est_enumeree(phrase: Phrase, lien: Lien) -> bool:
    while not phrase.est_coordonne(lien):
        if not (lien := phrase.avant(lien)).est(*_TRANSPARENTS, "taux", "max", "min"):
            return lien.est("vs", "avec", "parmi") or phrase.dit("part")
    return True


def _enchainer(phrase: Phrase, liens: list[Lien]) -> list[Grandeur]:
    grandeurs: list[Grandeur] = []
    for lien in liens:
        operateur = phrase.avant(lien, *_TRANSPARENTS)
        sur = operateur.est("mesure") and not phrase.dit("part") and _divise(phrase, lien)
        suit = grandeurs and phrase.avant(operateur, *_TRANSPARENTS) is grandeurs[-1].liens[-1]
        if not ((grandeurs and sur) or (suit and phrase.est_libre(operateur, *_SIGNES))):
            grandeurs.append(Grandeur(lien.formule, (lien,)))
            continue
        phrase.prendre(operateur)
        # `CA par produit` is a breakdown, whatever `produits` may also stand for.
        agent = lien.vague or phrase.precede_de(lien, "le", "la", "les", "the")
        phrase.douter(0.25 * (operateur.est("par") and agent))
        gauche = grandeurs.pop()
        if gauche.formule == lien.formule and lien.incomplet:
            grandeurs.append(gauche)  # `prix à la tonne`, of a `Prix €/t`
            continue
        mesure, divise = phrase.mesure(lien), not operateur.est("fois", "moins", "plus")
        taux = mesure and mesure.role in ("taux", "note")
        if gauche.formule == lien.formule or (divise and taux):
            raise Impasse
        # A price is per unit already.
        prix, diviseur = phrase.mesure_de(gauche.formule), getattr(gauche.formule, "droite", None)
        deja = (prix and prix.role == "prix") or diviseur == lien.formule
        phrase.douter(0.4 * (deja and divise))
        formule = _operer(_SIGNES.get(operateur.sens, "/"), gauche.formule, lien.formule)
        if operateur.est("fois") and mesure and mesure.unite == "%" and mesure.echelle == 1:
            formule = x.Operation("/", formule, x.Nombre(100))
        grandeurs.append(Grandeur(formule, (*gauche.liens, lien)))
    return [*map(_par_ligne, grandeurs)]


def _par_ligne(grandeur: Grandeur) -> Grandeur:
    """A product only makes sense row by row."""
    produit = any(noeud.signe == "*" for noeud in faits.noeuds(x.Operation, grandeur.formule))
    somme = Grandeur(x.Agregat("somme", grandeur.formule), grandeur.liens)
    return somme if produit and len(grandeur.liens) > 1 else grandeur


def _divise(phrase: Phrase, lien: Lien) -> bool:
    """`Marge sur CA`, `prix au km`, `prix du kWh`."""
    mesure, petits = phrase.mesure(lien), phrase.petits(lien)
    prix = phrase.concepts(phrase.avant(lien, *_TRANSPARENTS))
    au = {"au", "a"} & petits and not petits & {"on", "t", "il", "elle"}
    unitaire = au or ({"du", "de", "d"} & petits and "prix" in prix)
    physique = mesure and mesure.role in ("quantite", "note", "duree")
    return "sur" in petits or bool(unitaire and physique)


def _operer(signe: str, gauche: x.Expression, droite: x.Expression) -> x.Expression:
    if signe == "*" and isinstance(gauche, x.Operation) and gauche.signe == "-":
        return x.Operation("-", gauche.gauche, x.Operation("*", gauche.droite, droite))
    return x.Operation(signe, gauche, droite)


def est_une_reference(phrase: Phrase, formule: x.Expression) -> bool:
    mesure = phrase.mesure_de(formule)
    prevues = tables_a_part(phrase.connaissance)
    return bool(mesure and (concepts_de(mesure.colonne) & _REFERENCES or mesure.table in prevues))


def realise_de(phrase: Phrase, reference: x.Expression) -> x.Expression:
    """What a budget or a target is there to be compared with."""
    mesure = phrase.mesure_de(reference)
    if not mesure:
        raise Impasse
    if mesure.table in tables_a_part(phrase.connaissance):
        for budget in budgets_de(phrase.connaissance):
            if budget.mesure in x.noms_lus(reference):
                return x.Nom(budget.realise)
    propres = concepts_de(mesure.colonne) - _REFERENCES

    def doute(nom: str) -> float:
        sens = concepts_de(phrase.catalogue.mesures[nom].colonne)
        if "realise" in sens:
            return 0.03
        return 0.03 + 0.15 * (not sens & propres - {"montant", "eur", "ht"}) + 0.12

    roles = [mesure.role, *["niveau"] * (mesure.role != "montant")]
    noms = map(x.Nom, faits.de_role(phrase, mesure.table, *roles))
    reels = (nom for nom in noms if nom != reference and not est_une_reference(phrase, nom))
    options = [(doute(reel.nom), reel) for reel in reels]
    return phrase.supposer(*sorted(options, key=lambda option: option[0])[:3])


def face_a_face(phrase: Phrase, grandeurs: list[Grandeur]) -> list[Grandeur]:
    """`Écart entre réalisé et budget`, `réalisé vs budget`, `écart au budget`."""
    mot = phrase.premier("ecart") or phrase.premier("vs")
    if not (mot and 0 < len(grandeurs) <= 2 and grandeurs[0].liens) or phrase.dit("reference"):
        return grandeurs
    if mot.est("vs") and phrase.avant(grandeurs[0].liens[0]).est("taux", "part"):
        return grandeurs
    formules = sorted((g.formule for g in grandeurs), key=lambda f: est_une_reference(phrase, f))
    # Hours are not compared with euros.
    phrase.douter(0.3 * (len({faits.est_monetaire(phrase.mesure_de(f)) for f in formules}) > 1))
    seule = len(formules) == 1
    if len(phrase.tous("periode")) > 1 or (seule and not est_une_reference(phrase, formules[0])):
        return grandeurs
    if seule:
        formules.insert(0, realise_de(phrase, formules[0]))
    phrase.prendre_tous("ecart", "vs", "entre")
    reel, reference = formules
    ecarts = [x.Operation("-", reel, reference), x.Operation("variation", reel, reference)]
    if phrase.prendre_tous("part", "taux"):
        ecarts.reverse()
    return [*map(Grandeur, [*ecarts, *formules] if mot.est("ecart") else [*formules, *ecarts])]


def base_du_taux(phrase: Phrase, lien: Lien) -> tuple[x.Expression, x.Expression]:
    """`Taux de marge` is out of the revenue; `taux d'exécution du budget` is out of the budget."""
    mesure, index = phrase.mesure_de(lien.formule), index_des_noms(phrase.connaissance)
    if est_une_reference(phrase, lien.formule):
        return realise_de(phrase, lien.formule), lien.formule
    sens = phrase.concepts(lien) | concepts_de(mesure.colonne if mesure and lien.nom else "")
    bases = dict.fromkeys(base for nom in sorted(sens) for base in concept(nom).bases)
    cibles = [cible for base in bases if (cible := mesure_du_concept(index, base))]
    options = [
        (0.04 * all(a.nom != cible.nom for a in phrase.liens) + 0.2 * rang, x.Nom(cible.nom))
        for rang, cible in enumerate(cibles)
        if cible.nom != lien.nom
    ]
    if mesure and not options:
        autres = [n for n in faits.de_role(phrase, mesure.table, mesure.role) if n != lien.nom]
        principal = {axe.montant for axe in phrase.catalogue.axes.values()}
        seule = len(autres) == 1
        options = [(0.15 if seule or nom in principal else 0.28, x.Nom(nom)) for nom in autres[:4]]
    return lien.formule, phrase.supposer(*options)
