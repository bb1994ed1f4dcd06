"""Looks at a finished reading: each word may have found a place, in a question that nobody asks."""

from dataclasses import dataclass
from itertools import combinations

from agent.indicateurs import Demande
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import PART
from agent.lecteur import durees, faits
from agent.lecteur.axes import SUPERLATIFS, Axes
from agent.lecteur.decomptes import a_peu_de_valeurs, dit_distincts
from agent.lecteur.grammaire import est_petit, sens_de
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue import Mesure
from data.catalogue.lexique import concepts_de, natures_de
from data.catalogue.mots import cle_de

_ETRANGE = 0.3
_SORTES_MAX, _LISTE_MAX = 12, 60


def invraisemblance(
    phrase: Phrase, demande: Demande, axes: Axes, formules: list[x.Expression]
) -> float:
    comptes = [n for n in faits.noeuds(x.Agregat, *formules) if n.fonction == "compte"]
    if any(compte in formules and compte.par in demande.axes for compte in comptes):
        raise Impasse  # Each group would count itself.
    examen = _Examen(phrase, demande, axes, formules, faits.mesures_lues(phrase, formules))
    return _ETRANGE * sum(
        (
            examen.prend_des_sortes_pour_des_choses(),
            examen.classe_sans_rien_ecarter(),
            examen.ne_nomme_personne(),
            examen.compte_sur_une_ligne(),
            not comptes and examen.perd_ses_distincts(),
            examen.descend_sous_le_mois(),
            examen.groupe_ligne_par_ligne(),
            examen.oublie_son_tout(),
            examen.perd_son_taux(),
            examen.prend_une_part_negative(),
            examen.rapporte_des_choses_sans_rapport(),
            examen.chronometre_autre_chose(),
            examen.compare_des_periodes_inegales(),
        )
    )


@dataclass(frozen=True)
class _Examen:
    phrase: Phrase
    demande: Demande
    axes: Axes
    formules: list[x.Expression]
    mesures: list[Mesure]

    def prend_des_sortes_pour_des_choses(self) -> bool:
        """`Lecteurs` are neither counted nor ranked by the few values of `Type de lecteur`."""
        phrase, unites = self.phrase, {n.par for n in faits.noeuds(x.Agregat, *self.formules)}
        for lien in (a for a in phrase.tous("axe") if a.nom in unites or a is self.axes.sujet):
            axe, dits = phrase.axe(lien), phrase.concepts(lien)
            rares = axe.role == "categorie" and phrase.vu(lien.nom).distinctes <= _SORTES_MAX
            if not rares or cle_de(" ".join(phrase.mots(lien))) == cle_de(axe.colonne):
                continue
            sorte = lien.incomplet and concepts_de(axe.colonne) & {"type", "categorie", "famille"}
            nommee = "type" in dits or "categories" in natures_de(dits - {"site"})
            if (sorte and not nommee) or (lien.nom in unites and lien.cout > 0.09):
                return True
        return False

    def classe_sans_rien_ecarter(self) -> bool:
        """A top five of four things."""
        sujet, limite = self.axes.sujet, self.demande.limite or 0
        dite = any(lien.nombre == limite > 1 for lien in self.phrase.liens)
        return dite and sujet.est("axe") and a_peu_de_valeurs(self.phrase, sujet, limite - 1)

    def ne_nomme_personne(self) -> bool:
        """`Quel opérateur a le plus…` is answered with a name."""
        phrase = self.phrase
        if (
            self.demande.axes
            or phrase.dit("part", "taux", "argent")
            or not phrase.dit(*SUPERLATIFS)
        ):
            return False
        suivants = (j.mot for quel in phrase.tous("quel") for j in phrase.jetons[quel.fin :][:1])
        return any(not (est_petit(mot) and len(mot) < 7) for mot in suivants)

    def compte_sur_une_ligne(self) -> bool:
        """On one row, there is one of anything."""
        phrase, sujet = self.phrase, self.axes.sujet
        comptes = (formule for formule in self.formules if faits.est_un_decompte(phrase, formule))
        ligne = phrase.est_une_entite(sujet) and not self.demande.detail
        return ligne and any(m.table == sujet.table for m in faits.mesures_lues(phrase, comptes))

    def perd_ses_distincts(self) -> bool:
        """`Syndics différents` are not the rows about them."""
        phrase = self.phrase
        mesures = (mesure for mesure in self.mesures if not phrase.est_referencee(mesure.table))
        lignes = any(mesure.role or mesure.expression == "COUNT(*)" for mesure in mesures)
        return lignes and dit_distincts(phrase) and phrase.dit("compte")

    def descend_sous_le_mois(self) -> bool:
        """A table of months has no days."""
        dates = filter(None, (self.phrase.catalogue.axes.get(m.date) for m in self.mesures))
        entame = any(periode.debut and periode.debut.day > 1 for periode in self.demande.periodes)
        jours = entame or self.phrase.dit("par_jour", "par_semaine", "jour_semaine")
        return jours and any(date.precision == "mois" for date in dates)

    def groupe_ligne_par_ligne(self) -> bool:
        """`Par machine` is no list of every stoppage."""
        lignes = filter(self.phrase.est_une_ligne, self.axes.groupes)
        return any(self.phrase.connaissance.profil(a.table).lignes > _LISTE_MAX for a in lignes)

    def chronometre_autre_chose(self) -> bool:
        """The slowest payer is not the one who paid the most."""
        lenteur = self.phrase.dit("rapide", "lent") and not self.demande.comparaison
        sommes = (mesure for mesure in self.mesures if mesure.role in ("montant", "quantite"))
        return lenteur and not all(map(durees.est_du_temps, sommes))

    def oublie_son_tout(self) -> bool:
        """`Quel % des clients…` is a share of the customers, and not of some other figure."""
        phrase = self.phrase
        touts = (t for t in map(phrase.apres, phrase.tous("part")) if t in self.axes.noms)
        absents = (tout for tout in touts if tout.nom not in self.demande.axes)
        return self.demande.comparaison == PART and not all(map(phrase.est_une_ligne, absents))

    def perd_son_taux(self) -> bool:
        """`Taux de clic` is no number of clicks, and an average has no share."""
        phrase = self.phrase
        parts = (operation.gauche for operation in self._parts())
        if any(isinstance(part, x.Si) and not faits.s_additionne(phrase, part) for part in parts):
            return True
        return any(
            lien.est("axe") or ((m := phrase.mesure(lien)) and m.role in ("montant", "quantite"))
            for lien in phrase.liens
            if lien.synonyme > 0.05
            if any(sens_de(mot).keys() & {"taux", "ratio"} for mot in phrase.mots(lien))
        )

    def _parts(self) -> list[x.Operation]:
        return [o for o in faits.noeuds(x.Operation, *self.formules) if o.signe == "pourcent"]

    def prend_une_part_negative(self) -> bool:
        """Returns that are stored below zero are no share of what is left after them."""
        mesures = faits.mesures_lues(self.phrase, (o.gauche for o in self._parts()))
        return any(faits.est_negative(self.phrase, mesure) for mesure in mesures)

    def rapporte_des_choses_sans_rapport(self) -> bool:
        """A number of rows is no percentage of a sum of money, nor is a price."""
        paires = (faits.mesures_lues(self.phrase, (o.gauche, o.droite)) for o in self._parts())
        return any(len({*map(faits.est_monetaire, paire)}) > 1 for paire in paires)

    def compare_des_periodes_inegales(self) -> bool:
        """Half a year is not set against two."""
        bornes = [(p.debut, p.fin) for p in self.demande.periodes if p.debut and p.fin]
        return self.demande.comparaison is not None and any(
            (un[0] <= autre[1] and autre[0] <= un[1])
            or (un[1] - un[0]) > (autre[1] - autre[0]) * 1.5
            or (autre[1] - autre[0]) > (un[1] - un[0]) * 1.5
            for un, autre in combinations(bornes, 2)
        )
