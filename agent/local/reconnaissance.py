"""First step: finds the spans of a question in the vocabulary and in the catalogue."""

from collections.abc import Sequence
from dataclasses import replace

from agent.connaissance import VALEURS_MAX, Connaissance
from agent.local import orthographe
from agent.local.jetons import Jeton, decouper, lire_nombre
from agent.local.lexique import (
    Lexique,
    axes_de_texte,
    est_participe,
    indexer,
    lexique_des_valeurs,
    lexique_du_catalogue,
)
from agent.local.phrase import Candidat, Phrase, Segment
from agent.local.vocabulaire import Cle, Vocabulaire, vocabulaire
from audit.contexte import Contexte
from data.catalogue.mots import LIAISONS, cle_de, developper, mots_de, singulier_anglais
from data.langue import LANGUES, Langue, _, langue_courante

_COLONNES_FOUILLEES = 6
_CORRECTIONS_MAX = 4
_STATUTS_MAX = 30
_DETERMINANTS = ("nos", "mes", "vos", "des", "aux", "ces")
_SEPARATEURS = ("par", "by", "per")
_OUVERTURES = (",", ";", ":", "!", "?", "stp", "svp", "please", "ok")


def detecter_langue(connaissance: Connaissance, question: str) -> Langue:
    """The language that has more words in the question; the current one if neither has."""
    propres = connaissance.retenir("langues", lambda: _mots_par_langue(connaissance))
    mots = mots_de(question)
    scores = {langue: sum(mot in propres[langue] for mot in mots) for langue in LANGUES}
    return max(LANGUES, key=lambda langue: (scores[langue], langue == langue_courante()))


def _mots_par_langue(connaissance: Connaissance) -> dict[Langue, set[str]]:
    catalogue = connaissance.catalogue
    termes = [*catalogue.mesures.values(), *catalogue.axes.values(), *catalogue.absents.values()]
    mots = {langue: {m for m in vocabulaire(langue).mots if len(m) > 1} for langue in LANGUES}
    for langue in LANGUES:
        for terme in termes:
            # A name given in one language only is a column's: both languages use it.
            libelles = [getattr(terme.libelle, langue)] if terme.libelle.en else []
            for motif in (*libelles, *getattr(terme.synonymes, langue)):
                mots[langue].update(mot for p in developper(motif) for mot in mots_de(p))
    return mots


def reconnaitre(
    contexte: Contexte, connaissance: Connaissance, question: str, langue: Langue
) -> Phrase:
    lecteur = _Lecteur(question, langue, lexique_du_catalogue(connaissance))
    tables = [c.table for s in lecteur.lire().tous("mesure", "axe") for c in s.candidats[:3]]
    axes = axes_de_texte(connaissance, tables)
    lecteur.lexiques += [lexique_des_valeurs(contexte, connaissance, nom) for nom in axes]
    phrase = lecteur.lire()
    if phrase.tous("inconnu"):
        lecteur.lexiques += _fouiller(contexte, connaissance, phrase, axes)
        lecteur.corriger(lecteur.lire().tous("inconnu"))
        phrase = lecteur.lire()
    return phrase


def _fouiller(
    contexte: Contexte, connaissance: Connaissance, phrase: Phrase, noms: list[str]
) -> list[Lexique]:
    """Looks for unknown words in the columns that are too large to be known by heart."""
    axes = connaissance.catalogue.axes
    grands = [
        nom
        for nom in noms
        if len(connaissance.echantillon(contexte, axes[nom].table, axes[nom].colonne)) > VALEURS_MAX
    ]
    cites = {nom for segment in phrase.tous("axe") for nom in segment.noms("axe")}
    premier = dernier = phrase.tous("inconnu")[0]
    while dernier.suivant.est("inconnu") or dernier.suivant.lie("soude", "tiret"):
        dernier = dernier.suivant
    texte, lexiques = phrase.texte[premier.debut : dernier.fin], []
    for nom in sorted(grands, key=lambda nom: nom not in cites)[:_COLONNES_FOUILLEES]:
        trouvees = connaissance.chercher_valeur(contexte, axes[nom].table, axes[nom].colonne, texte)
        # These are only some of the column's values: the start of a name would mislead.
        lexiques.append(indexer(nom, axes[nom].table, trouvees, debuts=False))
    return lexiques


class _Lecteur:
    def __init__(self, question: str, langue: Langue, lexique: Lexique) -> None:
        self.question, self.langue, self.lexiques = question, langue, [lexique]
        self.vocabulaire = vocabulaire(langue)
        self.etranger = vocabulaire("en" if langue == "fr" else "fr")
        self.remarques: list[str] = []
        self.jetons = self._reecrire(decouper(question))

    def _reecrire(self, jetons: list[Jeton]) -> list[Jeton]:
        reecrits, rang = [], 0
        while rang < len(jetons):
            cles = _cles_possibles(self.vocabulaire, jetons[rang:])
            cle = max(cles, key=len, default=())
            colle_a_un_nombre = (
                rang and not jetons[rang].joint and jetons[rang - 1].nature == "nombre"
            )
            if cle in self.vocabulaire.reecritures and not colle_a_un_nombre:
                debut, fin = jetons[rang].debut, jetons[rang + len(cle) - 1].fin
                nouveaux = decouper(self.vocabulaire.reecritures[cle])
                reecrits += [replace(jeton, debut=debut, fin=fin) for jeton in nouveaux]
            else:
                reecrits += jetons[rang : rang + (len(cle) or 1)]
            rang += len(cle) or 1
        return reecrits

    def corriger(self, inconnus: Sequence[Segment]) -> None:
        if len(inconnus) > _CORRECTIONS_MAX:
            return
        connus = {*self.vocabulaire.mots, *self.lexiques[0].mots}
        valeurs = {mot for lexique in self.lexiques[1:] for mot in lexique.mots}
        debuts = {segment.debut for segment in inconnus}
        for rang, jeton in enumerate(self.jetons):
            if jeton.debut not in debuts or jeton.mot in connus or jeton.mot in valeurs:
                continue
            if mot := orthographe.corriger(jeton.brut, self.langue, connus, valeurs - connus):
                self.jetons[rang] = replace(jeton, mot=mot)
                remarque = _("« {ecrit} » a été lu « {lu} ».")
                self.remarques.append(remarque.format(ecrit=jeton.brut, lu=mot))

    def lire(self) -> Phrase:
        segments: list[Segment] = []
        liens: list[str] = []
        tous_les_liens: list[str] = []
        rang = 0
        while rang < len(self.jetons):
            taille, segment = self._segment(rang, segments[-1] if segments else Segment())
            jetons = self.jetons[rang : rang + taille]
            liens += ["tiret"] * ("-" in jetons[0].joint) + ["soude"] * (not jetons[0].joint)
            if segment.est("lien", "neutre"):
                liens += segment.liens or ["neutre"]
                tous_les_liens += segment.liens
            else:
                segment.debut, segment.fin = jetons[0].debut, jetons[-1].fin
                segment.texte = self.question[segment.debut : segment.fin]
                if len({(jeton.debut, jeton.fin) for jeton in jetons}) == 1:
                    segment.texte = " ".join(jeton.brut for jeton in jetons)
                segment.liens, liens = tuple(liens), []
                segments.append(segment)
            rang += taille
        phrase = Phrase(self.question, self.langue, segments, tous_les_liens)
        phrase.remarques += self.remarques
        return phrase

    def _segment(self, rang: int, precedent: Segment) -> tuple[int, Segment]:
        """The longest reading of the tokens from `rang`. The grammar wins a draw."""
        jeton = self.jetons[rang]
        taille, segment = self._grammaire(rang)
        longueur, candidats = self._catalogue(rang, precedent)
        if candidats and longueur >= taille:
            nomme = Segment(candidats[0].sens, candidats[0].nom, candidats=candidats)
            if longueur > taille or candidats[0].sens == "valeur" or segment.est("inconnu"):
                return longueur, nomme
            segment.candidats = candidats
            if segment.est("passe") and not precedent.est("grain"):  # `unités écoulées`
                return longueur, nomme
            # A column may bear the name of a small word: `Ventes`, `Équipe`, `Table`.
            exact = jeton.mot in self.lexiques[0].mots and not candidats[0].vague
            if exact and (
                segment.liens == ("neutre",) or segment.est("ventiler", "ecrire", "trier")
            ):
                return longueur, nomme
        return taille, segment

    def _grammaire(self, rang: int) -> tuple[int, Segment]:
        jetons = self.jetons[rang:]
        lectures = [
            (len(cle), lu is self.vocabulaire, segment)
            for lu in (self.vocabulaire, self.etranger)
            for cle in _cles_possibles(lu, jetons)
            # `ca` may be a pronoun, but not `CA`.
            if len(cle) == 1 or not any(self._sigle(jeton) for jeton in jetons[: len(cle)])
            if (segment := self._lire_cle(lu, cle, rang))
        ]
        if lectures:
            taille, _propre, segment = max(lectures, key=lambda lecture: lecture[:2])
            return taille, segment
        if jetons[0].nature == "nombre":
            nombre = lire_nombre(jetons[0].brut, point_decimal=self.langue == "en")
            return 1, Segment("entier" if isinstance(nombre, int) else "decimal", nombre)
        return 1, Segment("jour_ecrit" if jetons[0].nature == "date" else "inconnu")

    def _lire_cle(self, lu: Vocabulaire, cle: Cle, rang: int) -> Segment | None:
        jeton = self.jetons[rang]
        if lu is self.etranger and " ".join(cle) in lu.faux_amis:
            return None
        ouvre = rang == 0 or self.jetons[rang - 1].mot in _OUVERTURES or "." in jeton.joint
        if cle in lu.en_tete and ouvre and not jeton.brut.endswith("é"):
            return Segment(lu.en_tete[cle])
        if cle in lu.sens:
            sens, valeur = lu.sens[cle]
            if sens in ("quantite", "frequent"):
                return Segment("superlatif", valeur, role=sens)
            return Segment(sens, int(valeur) if valeur.isdigit() else valeur)
        # `la région Est` holds no verb.
        nom_propre = jeton.brut.istitle() and not ouvre and not self.question.istitle()
        if cle not in lu.liens or (nom_propre and "pivot" in lu.liens[cle] and self.langue == "fr"):
            return None
        return Segment("lien", liens=lu.liens[cle])

    def _cle(self, jeton: Jeton) -> Cle:
        singulier = singulier_anglais(jeton.mot) if self.langue == "en" else jeton.mot
        return cle_de(singulier if singulier in self.lexiques[0].mots else jeton.mot)

    def _sigle(self, jeton: Jeton) -> bool:
        return jeton.brut.isupper() and (jeton.mot,) in self.lexiques[0].entrees

    def _catalogue(self, rang: int, precedent: Segment) -> tuple[int, list[Candidat]]:
        cle: Cle = ()
        meilleure: tuple[int, list[Candidat]] = (0, [])
        lexiques = self.lexiques
        for taille, jeton in enumerate(self.jetons[rang:], start=1):
            liaison = jeton.mot in LIAISONS and not self._homographe(jeton)
            if liaison or not cle_de(jeton.mot):
                if taille == 1 or (jeton.mot in ",;:?!" and self.lexiques[0] in lexiques):
                    break
                continue
            cle += self._cle(jeton)
            if not (lexiques := [lexique for lexique in lexiques if cle in lexique.debuts]):
                break
            jetons = self.jetons[rang : rang + taille]
            candidats = [
                candidat
                for lexique in lexiques
                for candidat in lexique.entrees.get(cle, ())
                if self._plausible(candidat, jetons, precedent, lexique)
                and not self._verbe_pris_pour_un_nom(candidat, jetons, cle)
            ]
            if candidats:
                meilleure = (taille, _ranger(candidats, jeton.brut))
        return meilleure

    def _verbe_pris_pour_un_nom(self, candidat: Candidat, jetons: list[Jeton], cle: Cle) -> bool:
        """`quantités commandées` is not `quantité de commandes`."""
        lexique, dernier = self.lexiques[0], jetons[-1]
        return (
            candidat.sens in ("mesure", "axe")
            and est_participe(dernier.brut)
            and (cle, candidat) not in lexique.participes
            and any(c.sens == "verbe" for c in lexique.entrees.get(cle[-1:], ()))
        )

    def _plausible(
        self, candidat: Candidat, jetons: list[Jeton], precedent: Segment, lexique: Lexique
    ) -> bool:
        """A stored value that reads like plain words (`Est`, `Total`, `12`) must stand out."""
        if candidat.sens == "verbe":  # `a la commande` is not `a commandé`.
            rang = self.jetons.index(jetons[0])
            determine = rang and self.jetons[rang - 1].mot in _DETERMINANTS  # `nos soldes`
            return not (determine or any(jeton.mot in LIAISONS for jeton in jetons))
        # Among a few statuses, `Reçu` or `Réalisé` is no filler.
        liens = {*self.vocabulaire.liens.get((jetons[0].mot,), ())}
        statut = (
            len(lexique.entrees) <= _STATUTS_MAX
            and len(jetons[0].mot) > 3
            and (liens & {"neutre", "pivot"} or jetons[0].mot.endswith("ed"))
        )
        if (
            lexique is self.lexiques[0]
            or statut
            or any(j.nature == "mot" and not self._banal(j) for j in jetons)
        ):
            return True
        if candidat.vague:
            return False
        texte = self.question[jetons[0].debut : jetons[-1].fin]
        majuscule = (
            texte[0].isupper()
            and jetons[0].debut > 0
            and self.question.startswith(candidat.valeurs[0], jetons[0].debut)
        )
        mois = self.vocabulaire.sens.get((jetons[0].mot,), ("",))[0] in ("mois", "trimestre")
        nomme = candidat.nom in precedent.noms("axe") and precedent.fin + 3 >= jetons[0].debut
        en_liste = candidat.nom in precedent.noms("valeur") and not texte.islower()
        return nomme or en_liste or mois or (majuscule and len(candidat.valeurs[0]) > 1)

    def _banal(self, jeton: Jeton) -> bool:
        cle = (jeton.mot,)
        courant = cle in self.vocabulaire.sens or cle in self.vocabulaire.liens
        return len(jeton.mot) == 1 or (courant and not self._homographe(jeton))

    def _homographe(self, jeton: Jeton) -> bool:
        """Only looks like a small word, as its accent (`maïs`) or its place (`du son`) shows."""
        liens = self.vocabulaire.liens
        if (jeton.mot,) not in liens and (jeton.mot,) not in self.etranger.liens:
            return False
        if not jeton.brut.isascii() and jeton.brut.lower() not in self.vocabulaire.graphies:
            return True
        rang = self.jetons.index(jeton)
        avant = {*liens.get((self.jetons[rang - 1].mot,), ())} if rang else set()
        return bool(avant & {"de", "en", "a"}) and all(
            {*liens.get((apres.mot,), ())} & {"en", "a", "virgule"} or apres.mot in _SEPARATEURS
            for apres in self.jetons[rang + 1 : rang + 2]
        )


def _cles_possibles(lu: Vocabulaire, jetons: Sequence[Jeton]) -> list[Cle]:
    cles: list[Cle] = []
    cle: Cle = ()
    for jeton in jetons:
        # `T1` is a quarter; in `a-t-il 1 client` or `top 3 t-shirts`, the letter stands alone.
        lettre_et_chiffre = (
            len(cle) == 1
            and len(cle[0] + jeton.mot) == 2
            and cle[0].isdigit() != jeton.mot.isdigit()
        )
        if (cle := (*cle, jeton.mot)) not in lu.debuts or (
            lettre_et_chiffre and " " in jeton.joint
        ):
            break
        if cle in lu.sens or cle in lu.liens or cle in lu.reecritures or cle in lu.en_tete:
            cles.append(cle)
    return cles


def _ranger(candidats: list[Candidat], dernier_mot: str) -> list[Candidat]:
    """Best first, with the values of one axis together. `commandé` is a verb, `commande` a noun."""
    participe = est_participe(dernier_mot)
    ordre = ["masque", "mesure", "axe", "date", "valeur", "verbe", "absent", "neutre"]
    if any(c.sens in ("axe", "mesure") and not c.vague for c in candidats):
        ordre.append(ordre.pop(0))
    valeurs: dict[tuple[str, bool], Candidat] = {}
    for c in candidats:
        if c.sens == "valeur":
            connues = valeurs.get((c.nom, c.vague), c).valeurs
            valeurs[c.nom, c.vague] = replace(
                c, valeurs=tuple(dict.fromkeys((*connues, *c.valeurs)))
            )
    return sorted(
        [*(c for c in candidats if c.sens != "valeur"), *valeurs.values()],
        key=lambda c: (not (participe and c.sens == "verbe"), c.vague, ordre.index(c.sens)),
    )
