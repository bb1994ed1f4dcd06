"""Gives each noun its role: grouped by, counted, listed, or only there to carry a filter."""

from agent.local.brouillon import NOMS, Brouillon
from agent.local.phrase import COORDINATIONS, Incompris, Segment, equivoque, imbriquee
from agent.local.regles.homonymes import table_citee
from data.catalogue import glossaire
from data.langue import _

_SUJETS = ("classe", "liste", "porteur")
# With one of these, a bare table name stands for its number of rows.
_CALCULS = (
    "total",
    "part",
    "taux",
    "pourcent",
    "fonction",
    "contre",
    "comparer",
    "ecart",
    "variation",
    "evolution",
    "tendance",
    "repartition",
    "cumul",
    "distinct",
)


def lire_noms(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    for marque in phrase.libres("nombre", "combien"):
        _lire_compte(brouillon, marque)
    for marque in phrase.libres("entre"):
        if marque.suivant.libre("axe") and phrase.tous("repartition", "ventiler"):
            marque.sens = "par"  # `la répartition entre les canaux`
    for marque in phrase.libres("par", "chaque"):
        _lire_regroupement(brouillon, marque)
    for segment in phrase.libres("frequence"):
        segment.prendre("axe")
    for marque in phrase.prendre("quel", "liste"):
        nom = brouillon.tete(marque)
        if marque.suivant.est("total") and nom.lie("de"):  # `quel est le total des factures`
            continue
        valeur = nom.est("valeur") and nom.choisi.table and not nom.role and not nom.lie("a", "en")
        if (valeur or nom.libre("axe", "grain")) and not phrase.de_role("classe"):
            nom.prendre("liste")
    for condition in brouillon.conditions:
        if condition.porteur and not condition.porteur.role:
            condition.porteur.prendre("porteur")
    for nom in phrase.libres("axe", "grain"):
        _lire_nom_seul(brouillon, nom)
    _verifier_supports(brouillon)


def _lire_compte(brouillon: Brouillon, marque: Segment) -> None:
    nom, avant = brouillon.tete(marque), marque.precedent
    marque.prendre()
    if avant.libre("par") and not nom.est("grain"):
        avant.prendre()
    if nom.est("mesure") and not marque.suivant.lie("virgule"):
        _verifier_denombrable(brouillon, marque, nom)
    elif (
        marque.est("nombre")
        and avant.libre("axe")
        and not marque.liens
        and not marque.suivant.lie("de")
    ):
        avant.prendre("compte")  # `order count`
    elif nom.est("axe", "grain", "valeur") and _gouverne(brouillon, marque, nom):
        if nom.est("valeur") and not nom.choisi.table:
            raise Incompris(marque, nom)
        nom.prendre(nom.role if nom.role == "seuil" else "compte")
        # `nombre de commandes et de clients`
        while (
            (nom := nom.suivant).libre("axe")
            and nom.lie("et", "virgule")
            and _lignes(brouillon, nom)
        ):
            nom.prendre("compte")
    else:
        marque.role = "argent" if marque.valeur == "argent" else "combien"


def _lignes(brouillon: Brouillon, nom: Segment) -> bool:
    return brouillon.est_entite(nom) and nom.pluriel


def _gouverne(brouillon: Brouillon, marque: Segment, nom: Segment) -> bool:
    """Not in `combien les pros ont-ils dépensé`, nor in `how many were cancelled`."""
    if marque.valeur == "argent" or marque.suivant.lie("virgule", "en", "a"):
        return False
    if marque.est("nombre") or (nom.est("axe", "grain") and not nom.lie("article")):
        return True
    if brouillon.phrase.langue == "en":
        return not marque.suivant.lie("pivot", "neutre")
    return any(s.lie("de") and not s.lie("pivot") for s in marque.jusqu_a(nom))


def _verifier_denombrable(brouillon: Brouillon, marque: Segment, nom: Segment) -> None:
    """`nombre de ventes` is no sum of money."""
    mesure, catalogue = brouillon.mesure(nom.valeur).definition, brouillon.catalogue
    partitif = nom.choisi.vague and nom.pluriel and nom.lie("de") and not nom.lie("article")
    denombre = (
        marque.est("nombre")
        or marque.valeur == "unites"
        or (marque.valeur == "indifferent" and partitif)
    )
    # `combien d'honoraires`: in a column's name, only a word like `ventes` may also count rows.
    if catalogue.completer and marque.est("combien"):
        denombre &= glossaire.est(nom.texte, "montants")
    if denombre and mesure.unite and not brouillon.phrase.tous("monnaie"):
        autres = [
            m
            for m in catalogue.mesures.values()
            if m.date and not m.unite and brouillon.unique(mesure.table, m.table)
        ]
        entier = brouillon.phrase.fondre(marque, nom, "", "")
        raise equivoque(brouillon.phrase, entier, [str(m.libelle) for m in (*autres[:2], mesure)])


def _lire_regroupement(brouillon: Brouillon, marque: Segment) -> None:
    nom, suivant = brouillon.tete(marque), marque.suivant
    if suivant.role == "valeur" or suivant.est("pourcent"):
        marque.prendre()  # `par le canal web`, `by what percentage`
    elif suivant.est("valeur") and not nom.est(*NOMS):
        _lire_par_valeur(brouillon, marque, suivant)
    elif nom.est("mesure"):
        # `CA par client actif` and `CA / quantité` are ratios.
        if (
            marque.est("par")
            and marque.texte != "/"
            and (brouillon.classement or not marque.precedent.est("mesure"))
        ):
            marque.prendre()
    elif nom.est(*NOMS):
        marque.prendre()
        if not _complement_d_agent(brouillon, marque, nom):
            _grouper_par(brouillon, marque, nom)
    elif suivant.pris and suivant.est("comparateur", "plus", "moins", "entier"):
        marque.prendre()  # `achetés par plus de 100 clients`
    elif marque.est("chaque") and not suivant.est("entier"):
        marque.sens = "separement"


def _lire_par_valeur(brouillon: Brouillon, marque: Segment, valeur: Segment) -> None:
    """`par téléphone` filters; `par vélo` groups by the products of that category."""
    if valeur.role or marque.texte == "/":
        return
    marque.prendre()
    if nom := brouillon.catalogue.entite(valeur.choisi.table):
        famille = valeur.valeur in (nom, brouillon.catalogue.axes[nom].parent)
        if marque.est("chaque") or (famille and not valeur.lie("article")):
            valeur.role = "axe"


def _complement_d_agent(brouillon: Brouillon, marque: Segment, nom: Segment) -> bool:
    """`commandes passées par des clients pros` groups by nothing."""
    passif = marque.lie("pivot") or marque.precedent.est("verbe") or marque.suivant.est("valeur")
    agent = nom.lie("article", "un") or (nom.pluriel and passif)
    return nom.role == "seuil" or (marque.est("par") and brouillon.est_entite(nom) and agent)


def _grouper_par(brouillon: Brouillon, marque: Segment, nom: Segment) -> None:
    if nom.role not in ("", "axe"):
        raise Incompris(marque, nom)
    nom.prendre("axe")
    while (nom := nom.suivant).libre("axe", "grain") and nom.lie("et", "virgule"):
        if brouillon.est_entite(nom) and (nom.pluriel or nom.suivant.est("valeur", "nombre")):
            break
        nom.prendre("axe")


def _lire_nom_seul(brouillon: Brouillon, nom: Segment) -> None:
    phrase, suivant = brouillon.phrase, nom.suivant
    if suivant.est("par") and suivant.suivant.valeur == nom.valeur:
        nom.prendre()  # `mois par mois`
    elif (
        nom.est("grain")
        and any(s.valeur == nom.valeur for s in phrase.de_role("classe", "liste"))
        and nom.lie("virgule", "avec", "et")
    ):
        nom.prendre()  # `le meilleur jour ? La date et le montant`
    elif nom.est("grain"):
        croise = suivant.est("par") and len(suivant.texte) == 1
        if (
            croise
            or nom.precedent.est("ventiler")
            or (brouillon.suite and nom.liens[-1:] == ("en",))
        ):
            nom.prendre("axe")
    elif not brouillon.est_entite(nom):
        nom.prendre(_role_d_un_axe(brouillon, nom))
    elif _double_une_mesure(nom):
        nom.prendre("liste")
    elif _parmi_les_mesures(brouillon, nom):
        nom.prendre("compte")
    elif mesures := [*phrase.tous("mesure"), *phrase.de_role("compte", *_SUJETS)]:
        # `les produits et leur prix`
        montre = any(s.lie("possessif") for s in mesures) or nom.precedent.est("identifiant")
        # `les clients par nombre de commandes`
        montre |= (
            not nom.precedent.sens
            and suivant.est("par")
            and suivant.suivant.est("nombre", "mesure")
        )
        nom.prendre("liste" if montre and not phrase.de_role("axe", *_SUJETS) else "support")
    else:
        nom.prendre(
            _role_en_suite(brouillon, nom) if brouillon.suite else _role_du_sujet(brouillon, nom)
        )


def _role_d_un_axe(brouillon: Brouillon, nom: Segment) -> str:
    phrase = brouillon.phrase
    if brouillon.suite:
        # `du total de la catégorie` is the category that the last question named.
        if nom.lie("de") and nom.lie("article") and nom.precedent.sens and not nom.pluriel:
            if not any(f.axe == nom.valeur for f in brouillon.base.filtres):
                raise Incompris(nom)
            return "valeur"
        return "axe"
    if nom.lie("avec", "possessif", "qui"):
        # `top 5 clients avec leur ville` shows a column; `clients avec une ville` tests one.
        if not (phrase.de_role(*_SUJETS) and nom.lie("possessif", "article")):
            raise Incompris(nom)
        return "liste"
    decrit = not nom.precedent.sens and (
        nom.suivant.lie("qui", "avec") or nom.suivant.est("tendance")
    )
    return "liste" if decrit or not (phrase.tous("mesure") or phrase.de_role("compte")) else "axe"


def _double_une_mesure(nom: Segment) -> bool:
    """In `produits et quantités`, counting the products would give the quantities twice."""
    suivant = nom.suivant
    return suivant.est("mesure") and suivant.lie("et") and suivant.valeur in nom.noms("mesure")


def _parmi_les_mesures(brouillon: Brouillon, nom: Segment) -> bool:
    """`CA et commandes par mois`."""
    mesures = [*brouillon.phrase.tous("mesure"), *brouillon.phrase.de_role("compte")]
    if not nom.pluriel or nom.lie("de", "en", "a", "avec", "parmi"):
        return False
    if nom.precedent.est("contre"):
        return nom.precedent.precedent in mesures
    if any(mesure.debut < nom.debut for mesure in mesures):
        qualifie = nom.suivant.est("valeur") or nom.suivant.est("seulement")
        return nom.lie("et") or (
            nom.lie("virgule") and not qualifie and not nom.precedent.est("valeur")
        )
    suivant = next((s for s in nom.suivants() if not s.est("valeur", "periode")), Segment())
    autre = suivant in mesures or brouillon.est_entite(suivant)
    return autre and suivant.lie("et", "virgule") and not suivant.lie("possessif")


def _role_en_suite(brouillon: Brouillon, nom: Segment) -> str:
    qualifie = nom.suivant.est("valeur") or nom.precedent.est("valeur")
    complement = (nom.lie("de") and bool(nom.precedent.sens)) or nom.precedent.est("par")
    if qualifie or complement or nom.valeur in brouillon.base.axes:
        return "support"
    return (
        "classe"
        if brouillon.base.limite
        and (nom.lie("article") or not nom.lie("en") or nom.precedent.est("top", "suite"))
        else "compte"
    )


def _role_du_sujet(brouillon: Brouillon, nom: Segment) -> str:
    """With no measure in sight, a table's name asks for its rows or for their number."""
    phrase, axe = brouillon.phrase, brouillon.catalogue.axes[nom.valeur]
    verbes = phrase.tous("verbe")
    # In `combien ont dépensé les clients`, the verb is the measure.
    decrit = nom.suivant.est("verbe") and nom.suivant.texte.startswith(("ayant", "ont"))
    decrit = (decrit or nom.suivant.lie("qui")) and not nom.precedent.sens
    if phrase.de_role("argent") or (
        verbes and not decrit and (phrase.de_role("combien") or nom.precedent.est("par"))
    ):
        return "support"
    sommes = [
        m
        for m in brouillon.catalogue.mesures.values()
        if m.table == axe.table and m.expression.startswith("SUM")
    ]
    # `le total des factures`
    totalise = brouillon.catalogue.completer and nom.precedent.est("total") and nom.lie("de")
    montant = totalise or glossaire.est(nom.texte, "montants")
    if sommes and montant and not phrase.de_role("combien"):
        nombre = _("nombre de {choses}").format(choses=nom.texte)
        raise equivoque(phrase, nom, [*(str(m.libelle) for m in sommes[:4]), nombre])
    if phrase.de_role("axe", "combien") or phrase.tous(*_CALCULS):
        return "compte"
    if (
        axe.quantite in nom.noms("mesure")
        and verbes
        and phrase.tous("periode")
        and not nom.lie("article")
    ):
        return "compte"  # `articles vendus en 2025`
    nommes = axe.type == "texte" and axe.colonne and not phrase.tous("periode")
    return (
        "liste" if nommes or nom.lie("article") or any(v.lie("qui") for v in verbes) else "compte"
    )


def _verifier_supports(brouillon: Brouillon) -> None:
    """`CA des commandes contenant un vélo` is not the revenue of bikes."""
    phrase = brouillon.phrase
    if not phrase.tous("mesure") and not phrase.de_role("argent"):
        return
    tables = {nom: nom.choisi.table for nom in phrase.de_role("support")}
    tables |= {s: table for s in phrase.tous("mesure") if (table := table_citee(brouillon, s))}
    for nom, lignes in tables.items():
        relative = False
        for suivant in nom.suivants():
            if suivant.est("mesure") or suivant.lie(*COORDINATIONS):
                break
            relative |= (
                suivant.lie("avec", "qui")
                or (suivant.est("verbe") and suivant.finit_par("ing"))
                or (suivant.est("aussi", "sans") and not suivant.suivant.lie("article"))
            )
            table = suivant.choisi.table if suivant.est("valeur", "verbe", "axe") else ""
            if relative and table and not brouillon.unique(lignes, table):
                raise imbriquee(nom, suivant)
