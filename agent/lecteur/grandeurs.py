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
_SIGNES = {"moins": "-", "fois": "*", "ratio": "/", "par": "/"}
_REFERENCES = {"budget", "prevu", "objectif", "debit", "precedent", "seuil"}


@dataclass(frozen=True)
class Grandeur:
    formule: x.Expression
    liens: tuple[Lien, ...] = ()


def lire_grandeurs(phrase: Phrase) -> tuple[list[Grandeur], Lien]:
    """Those that it asks for, and a measure that it only implies by a verb or a vague noun."""
    liens = phrase.prendre_tous("mesure")
    nettes = [lien for lien in liens if not lien.cible.vague or _est_un_terme(phrase, lien)]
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
            phrase.douter(-vague.doutes.get("synonyme", 0) / 2, "synonyme")
            phrase.douter(-vague.doutes.get("incomplet", 0) / 2, "incomplet")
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
    verbes = (
        a
        for a in phrase.couverture
        if a.est("action", "aparte") or (a.est("mesure") and a.cible.vague)
    )
    dits = faits_de(" ; ".join(mot for verbe in verbes for mot in phrase.mots(verbe)))
    return bool(dits) and not siens & (dits | faits_de(" ".join(phrase.mots(lien))))


def _taxer(phrase: Phrase, grandeurs: list[Grandeur]) -> list[Grandeur]:
    """In `panier moyen TTC`, the last word says which amount the formula is of."""
    if len(grandeurs) != 2 or grandeurs[0].liens[0].nom:
        return grandeurs
    formule, taxe = grandeurs
    if concepts_de(" ".join(phrase.mots(taxe.liens[0]))) not in ({"ht"}, {"ttc"}):
        return grandeurs
    noms = (noeud for noeud in formule.formule.parcourir() if isinstance(noeud, x.Nom))
    if (premiere := next(noms, None)) is None:
        raise Impasse
    taxee = formule.formule.transformer(lambda noeud: taxe.formule if noeud == premiere else noeud)
    return [Grandeur(taxee, formule.liens)]


def _est_un_terme(phrase: Phrase, lien: Lien) -> bool:
    """Beside an operator or in a list, even a vague word is a measure of its own."""
    avant, apres = (phrase.voisin(lien, pas, *_TRANSPARENTS) for pas in (-1, 1))
    operateurs = (*_SIGNES, "vs")
    if apres.est("mesure") and apres.debut == lien.fin:
        return False  # `CA brut`
    return (
        (avant.est(*operateurs) and phrase.voisin(avant, -1, *_TRANSPARENTS).est("mesure"))
        or (apres.est(*operateurs) and phrase.voisin(apres, 1, *_TRANSPARENTS).est("mesure"))
        or (apres.est("mesure") and _divise(phrase, apres))
        or (avant.est("mesure") and "sur" in phrase.petits(lien))
        or (avant.est("mesure") and bool({"et", "and"} & phrase.petits(lien)))
        or (apres.est("mesure", "taux") and bool({"et", "and"} & phrase.petits(apres)))
        or (
            phrase.dit("part")
            and (avant.est("part") or apres.est("part") or "dans" in phrase.petits(lien))
            and sum(a.est("mesure") for a in phrase.liens) > 1
        )
    )


def _est_enumeree(phrase: Phrase, lien: Lien) -> bool:
    while (avant := phrase.voisin(lien, -1)).est(
        *_TRANSPARENTS, "taux", "max", "min"
    ) and not phrase.est_coordonne(lien):
        lien = avant
    return (
        phrase.est_coordonne(lien) or avant.est("vs", "avec", "part", "parmi") or phrase.dit("part")
    )


def _enchainer(phrase: Phrase, liens: list[Lien]) -> list[Grandeur]:
    grandeurs: list[Grandeur] = []
    for lien in liens:
        operateur = phrase.voisin(lien, -1, *_TRANSPARENTS)
        sur = operateur.est("mesure") and not phrase.dit("part") and _divise(phrase, lien)
        suit = grandeurs and (
            sur or phrase.voisin(operateur, -1, *_TRANSPARENTS) is grandeurs[-1].liens[-1]
        )
        if not (suit and (sur or phrase.est_libre(operateur, *_SIGNES))):
            grandeurs.append(Grandeur(lien.formule, (lien,)))
            continue
        phrase.prendre(operateur)
        # `CA par produit` is a breakdown, whatever `produits` may also stand for.
        agent = lien.cible.vague or bool(phrase.petits(lien) & {"le", "la", "les", "the"})
        phrase.douter(0.25 * (operateur.est("par") and agent))
        gauche = grandeurs.pop()
        if gauche.formule == lien.formule and lien.doutes.get("incomplet"):
            grandeurs.append(gauche)  # `prix à la tonne`, of a `Prix €/t`
            continue
        if (
            (mesure := phrase.mesure(lien))
            and mesure.role in ("taux", "note")
            and not operateur.est("fois", "moins")
        ):
            raise Impasse
        # A price is per unit already.
        prix = faits.mesure_de(phrase, gauche.formule)
        deja = (prix and prix.role == "prix") or getattr(
            gauche.formule, "droite", None
        ) == lien.formule
        phrase.douter(0.4 * bool(deja and not operateur.est("fois", "moins")))
        if gauche.formule == lien.formule:
            raise Impasse
        formule = _operer(_SIGNES.get(operateur.sens, "/"), gauche.formule, lien.formule)
        if operateur.est("fois") and mesure and mesure.unite == "%" and mesure.echelle == 1:
            formule = x.Operation("/", formule, x.Nombre(100))
        grandeurs.append(Grandeur(formule, (*gauche.liens, lien)))
    # A product only makes sense row by row.
    return [
        Grandeur(x.Agregat("somme", g.formule), g.liens)
        if len(g.liens) > 1 and any(getattr(n, "signe", "") == "*" for n in g.formule.parcourir())
        else g
        for g in grandeurs
    ]


def _divise(phrase: Phrase, lien: Lien) -> bool:
    """`Marge sur CA`, `prix au km`, `prix du kWh`."""
    mesure, petits = phrase.mesure(lien), phrase.petits(lien)
    prix = concepts_de(" ".join(phrase.mots(phrase.voisin(lien, -1, *_TRANSPARENTS))))
    unitaire = ({"au", "a"} & petits and not petits & {"on", "t", "il", "elle"}) or (
        {"du", "de", "d"} & petits and "prix" in prix
    )
    return "sur" in petits or bool(
        unitaire and mesure and mesure.role in ("quantite", "note", "duree")
    )


def _operer(signe: str, gauche: x.Expression, droite: x.Expression) -> x.Expression:
    if signe == "*" and isinstance(gauche, x.Operation) and gauche.signe == "-":
        return x.Operation("-", gauche.gauche, x.Operation("*", gauche.droite, droite))
    return x.Operation(signe, gauche, droite)


def est_une_reference(phrase: Phrase, formule: x.Expression) -> bool:
    mesure = faits.mesure_de(phrase, formule)
    prevues = tables_a_part(phrase.connaissance)
    return bool(mesure and (concepts_de(mesure.colonne) & _REFERENCES or mesure.table in prevues))


def realise_de(phrase: Phrase, reference: x.Expression) -> x.Expression:
    """What a budget or a target is there to be compared with."""
    mesure = faits.mesure_de(phrase, reference)
    if not mesure:
        raise Impasse
    if mesure.table in tables_a_part(phrase.connaissance):
        for budget in budgets_de(phrase.connaissance):
            if budget.mesure in x.noms_lus(reference):
                return x.Nom(budget.realise)
    propres = concepts_de(mesure.colonne) - _REFERENCES

    def doute(nom: str) -> float:
        sens = concepts_de(phrase.catalogue.mesures[nom].colonne)
        return (
            0.03
            + 0.15 * ("realise" not in sens) * (not sens & propres - {"montant", "eur", "ht"})
            + 0.12 * ("realise" not in sens)
        )

    options = [
        (doute(nom), x.Nom(nom))
        for nom in faits.de_role(
            phrase, mesure.table, mesure.role, *["niveau"] * (mesure.role != "montant")
        )
        if not est_une_reference(phrase, x.Nom(nom)) and x.Nom(nom) != reference
    ]
    return phrase.choisir(*sorted(options, key=lambda option: option[0])[:3], doute="suppose")


def face_a_face(phrase: Phrase, grandeurs: list[Grandeur]) -> list[Grandeur]:
    """`Écart entre réalisé et budget`, `réalisé vs budget`, `écart au budget`."""
    mot = phrase.premier("ecart") or phrase.premier("vs")
    if (
        not mot
        or phrase.dit("reference")
        or not 0 < len(grandeurs) <= 2
        or not grandeurs[0].liens
        or (mot.est("vs") and phrase.voisin(grandeurs[0].liens[0], -1).est("taux", "part"))
    ):
        return grandeurs
    formules = sorted((g.formule for g in grandeurs), key=lambda f: est_une_reference(phrase, f))
    # Hours are not compared with euros.
    phrase.douter(
        0.3 * (len({faits.est_monetaire(faits.mesure_de(phrase, f)) for f in formules}) > 1)
    )
    if len(formules) == 1:
        if (
            not est_une_reference(phrase, formules[0])
            or sum(a.est("periode") for a in phrase.liens) > 1
        ):
            return grandeurs
        formules.insert(0, realise_de(phrase, formules[0]))
    elif sum(lien.est("periode") for lien in phrase.liens) > 1:
        return grandeurs
    phrase.prendre(*phrase.prendre_tous("ecart", "vs", "entre"))
    reel, reference = formules
    ecarts = [x.Operation("-", reel, reference), x.Operation("variation", reel, reference)]
    if phrase.prendre_tous("part", "taux"):
        ecarts.reverse()
    classe = mot.est("ecart")
    return [
        Grandeur(f) for f in ([*ecarts, reel, reference] if classe else [reel, reference, *ecarts])
    ]


def base_du_taux(phrase: Phrase, lien: Lien) -> tuple[x.Expression, x.Expression]:
    """`Taux de marge` is out of the revenue; `taux d'exécution du budget` is out of the budget."""
    mesure, index = faits.mesure_de(phrase, lien.formule), index_des_noms(phrase.connaissance)
    if est_une_reference(phrase, lien.formule):
        return realise_de(phrase, lien.formule), lien.formule
    sens = concepts_de(" ".join(phrase.mots(lien))) | concepts_de(
        mesure.colonne if mesure and lien.nom else ""
    )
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
        options = [
            (0.15 if nom in principal or len(autres) == 1 else 0.28, x.Nom(nom))
            for nom in autres[:4]
        ]
    return lien.formule, phrase.choisir(*options, doute="suppose")
