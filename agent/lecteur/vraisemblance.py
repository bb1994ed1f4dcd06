"""Looks at a finished reading: each word may have found a place, in a question that nobody asks."""

from dataclasses import dataclass
from itertools import combinations

from agent.indicateurs import Demande
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import PART
from agent.lecteur import faits
from agent.lecteur.axes import SUPERLATIFS, Axes
from agent.lecteur.decomptes import a_peu_de_valeurs, dit_distincts
from agent.lecteur.grammaire import est_petit, sens_de
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.mots import cle_de

_ETRANGE = 0.3
_SORTES_MAX, _LISTE_MAX = 12, 60


def invraisemblance(
    phrase: Phrase, demande: Demande, axes: Axes, formules: list[x.Expression]
) -> float:
    noeuds = [noeud for formule in formules for noeud in formule.parcourir()]
    if any(isinstance(n, x.Agregat) and n.par in demande.axes for n in formules if _compte(n)):
        raise Impasse  # Each group would count itself.
    examen = _Examen(phrase, demande, axes, formules, noeuds)
    return _ETRANGE * sum(
        (
            examen.prend_des_sortes_pour_des_choses(),
            examen.classe_sans_rien_ecarter(),
            examen.ne_nomme_personne(),
            examen.compte_sur_une_ligne(),
            examen.perd_ses_distincts(),
            examen.descend_sous_le_mois(),
            examen.groupe_ligne_par_ligne(),
            examen.oublie_son_tout(),
            examen.perd_son_taux(),
            examen.chronometre_autre_chose(),
            examen.compare_des_periodes_inegales(),
        )
    )


def _compte(formule: x.Expression) -> bool:
    return isinstance(formule, x.Agregat) and formule.fonction == "compte"


@dataclass(frozen=True)
class _Examen:
    phrase: Phrase
    demande: Demande
    axes: Axes
    formules: list[x.Expression]
    noeuds: list[x.Expression]

    def prend_des_sortes_pour_des_choses(self) -> bool:
        """`Lecteurs` are neither counted nor ranked by the few values of `Type de lecteur`."""
        phrase, unites = self.phrase, {getattr(noeud, "par", "") for noeud in self.noeuds}
        return any(
            phrase.axe(lien).role == "categorie"
            and phrase.connaissance.vu(phrase.axe(lien)).distinctes <= _SORTES_MAX
            and cle_de(" ".join(phrase.mots(lien))) != cle_de(phrase.axe(lien).colonne)
            and (phrase.en_nomme_la_sorte(lien) or (lien.nom in unites and lien.cout > 0.09))
            for lien in phrase.liens
            if lien.est("axe") and (lien.nom in unites or lien is self.axes.sujet)
        )

    def classe_sans_rien_ecarter(self) -> bool:
        """A top five of four things."""
        sujet, limite = self.axes.sujet, self.demande.limite or 0
        dite = any(lien.nombre == limite > 1 for lien in self.phrase.liens)
        return dite and sujet.est("axe") and a_peu_de_valeurs(self.phrase, sujet, limite - 1)

    def ne_nomme_personne(self) -> bool:
        """`Quel opérateur a le plus…` is answered with a name."""
        phrase = self.phrase
        suivants = (phrase.jetons[a.fin : a.fin + 1] for a in phrase.liens if a.est("quel"))
        return (
            phrase.dit(*SUPERLATIFS)
            and not (self.demande.axes or phrase.dit("part", "taux", "argent"))
            and any(
                not (est_petit(jeton.mot) and len(jeton.mot) < 7)
                for jetons in suivants
                for jeton in jetons
            )
        )

    def compte_sur_une_ligne(self) -> bool:
        """On one row, there is one of anything."""
        phrase, sujet = self.phrase, self.axes.sujet
        comptees = (
            faits.mesure_de(phrase, f) for f in self.formules if faits.est_un_decompte(phrase, f)
        )
        ligne = sujet.est("axe") and phrase.axe(sujet).entite and not self.demande.detail
        return ligne and any(mesure and mesure.table == sujet.table for mesure in comptees)

    def perd_ses_distincts(self) -> bool:
        """`Syndics différents` are not the rows about them."""
        phrase = self.phrase
        mesures = filter(None, (faits.mesure_de(phrase, formule) for formule in self.formules))
        lignes = any(
            m.role or m.expression == "COUNT(*)"
            for m in mesures
            if not phrase.est_referencee(m.table)
        )
        return (
            dit_distincts(phrase)
            and phrase.dit("compte")
            and lignes
            and not any(map(_compte, self.noeuds))
        )

    def descend_sous_le_mois(self) -> bool:
        """A table of months has no days."""
        mesures = filter(None, (faits.mesure_de(self.phrase, formule) for formule in self.formules))
        dates = filter(None, (self.phrase.catalogue.axes.get(mesure.date) for mesure in mesures))
        jours = self.phrase.dit("par_jour", "par_semaine", "jour_semaine") or any(
            periode.debut and periode.debut.day > 1 for periode in self.demande.periodes
        )
        return jours and any(date.precision == "mois" for date in dates)

    def groupe_ligne_par_ligne(self) -> bool:
        """`Par machine` is no list of every stoppage."""
        return any(
            self.phrase.est_une_ligne(groupe)
            and self.phrase.connaissance.profil(groupe.table).lignes > _LISTE_MAX
            for groupe in self.axes.groupes
        )

    def chronometre_autre_chose(self) -> bool:
        """The slowest payer is not the one who paid the most."""
        mesures = filter(None, (faits.mesure_de(self.phrase, formule) for formule in self.formules))
        lenteur = self.phrase.dit("rapide", "lent") and not self.demande.comparaison
        return lenteur and any(
            m.role in ("montant", "quantite") and not faits.est_du_temps(m) for m in mesures
        )

    def oublie_son_tout(self) -> bool:
        """`Quel % des clients…` is a share of the customers, and not of some other figure."""
        phrase = self.phrase
        touts = (phrase.voisin(lien, 1) for lien in phrase.liens if lien.est("part"))
        return self.demande.comparaison == PART and any(
            tout in self.axes.noms
            and tout.nom not in self.demande.axes
            and not phrase.est_une_ligne(tout)
            for tout in touts
        )

    def perd_son_taux(self) -> bool:
        """`Taux de clic` is no number of clicks, and an average has no share."""
        phrase = self.phrase
        parts = [n for n in self.noeuds if isinstance(n, x.Operation) and n.signe == "pourcent"]
        if any(
            isinstance(p.gauche, x.Si) and not faits.s_additionne(phrase, p.gauche) for p in parts
        ):
            return True
        return any(
            (
                lien.est("axe")
                or ((mesure := phrase.mesure(lien)) and mesure.role in ("montant", "quantite"))
            )
            and lien.doutes.get("synonyme", 0) > 0.05
            and any(sens_de(mot).keys() & {"taux", "ratio"} for mot in phrase.mots(lien))
            for lien in phrase.liens
        )

    def compare_des_periodes_inegales(self) -> bool:
        """Half a year is not set against two."""
        bornes = [(p.debut, p.fin) for p in self.demande.periodes if p.debut and p.fin]
        return self.demande.comparaison is not None and any(
            (un[0] <= autre[1] and autre[0] <= un[1])
            or (un[1] - un[0]) > (autre[1] - autre[0]) * 1.5
            or (autre[1] - autre[0]) > (un[1] - un[0]) * 1.5
            for un, autre in combinations(bornes, 2)
        )
