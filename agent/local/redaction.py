"""Last step: says a result in a sentence. Every figure is a cell of that result."""

from collections.abc import Sequence
from typing import Any

from agent.connaissance import Connaissance
from agent.indicateurs import Calcul, calendrier
from agent.indicateurs.bloc import etiquette_de_periode
from agent.indicateurs.compilation import CUMUL, PART, colonne_de_tri, colonne_du_resume
from agent.indicateurs.demande import GRAINS
from agent.indicateurs.entetes import majuscule, nommer_filtre, termes_compares
from agent.indicateurs.plan import ECART, VARIATION, Plan
from agent.indicateurs.termes import AxeChoisi, au_pluriel
from agent.local.explication import expliquer, expliquer_certifiee
from agent.local.tournures import (
    cadre,
    conditions,
    dire_des_lignes,
    situer_filtre,
    sujet,
    sujet_du_resume,
)
from agent.local.verdicts import Comprise
from audit.contexte import Contexte
from data.environnement import aujourdhui
from data.formats import formater_liste, formater_nombre
from data.langue import _

LIGNES_CITEES = 5
Ligne = dict[str, Any]


def rediger(
    contexte: Contexte, connaissance: Connaissance, comprise: Comprise, calcul: Calcul
) -> tuple[str, str]:
    """The answer and its explanation, as plain text in the current language."""
    resultat = calcul.execution.resultat
    if calcul.plan is None:
        phrases = [dire_des_lignes(calcul)]
        explication = expliquer_certifiee(connaissance, calcul)
    else:
        phrases = [_Redacteur(calcul.plan, calcul).reponse()]
        explication = expliquer(calcul.plan, comprise)
    if resultat["tronque"]:
        phrases.append(
            _("La liste est coupée : elle compte plus de lignes que le tableau n'en montre.")
        )
    if connaissance.source.politique.filtres_lignes:
        phrases.append(_("Seules les lignes ouvertes à votre rôle sont comptées."))
    return " ".join(phrases), explication


class _Redacteur:
    def __init__(self, plan: Plan, calcul: Calcul) -> None:
        self.plan, self.demande, self.calcul = plan, plan.demande, calcul
        resultat = calcul.execution.resultat
        self.entetes = dict(zip(resultat["colonnes"], calcul.entetes, strict=True))
        self.lignes: list[Ligne] = [
            dict(zip(self.entetes, ligne, strict=True)) for ligne in resultat["lignes"]
        ]
        self.tronque = resultat["tronque"]
        self.resume = bool(self.demande.resume)

    def reponse(self) -> str:
        if self.calcul.vide:
            return self._rien()
        if self.demande.detail or not self.plan.mesures:
            return self._liste()
        if not self.plan.axes:
            return self._encadrer(self._valeur_seule(self.lignes[0]))
        if (
            len(self.plan.axes) == 1
            and len(self.lignes) == 1
            and not self.demande.limite
            and not self.plan.seuils
        ):
            ligne = self.lignes[0]
            return self._encadrer(
                self._valeur_seule(ligne, self._ou(ligne)), filtres=not self._filtre_repete()
            )
        if self.plan.seuils and not self.resume and not self.demande.limite:
            return self._selection()
        if self.demande.limite or self.demande.ordre:
            return self._classement()
        chronologique = (
            len(self.plan.axes) == 1 and self.plan.temps and self.demande.comparaison != ECART
        )
        return self._serie() if chronologique else self._ventilation()

    def _filtre_repete(self) -> bool:
        return [f.axe for f in self.demande.filtres] == self.demande.axes

    def _encadrer(self, phrase: str, *, filtres: bool = True) -> str:
        contexte = cadre(self.plan, filtres=filtres)
        return majuscule(f"{contexte}, {phrase}." if contexte else f"{phrase}.")

    def _rien(self) -> str:
        precisions = ", ".join(
            filter(None, [cadre(self.plan, complet=True), conditions(self.plan)])
        )
        if not precisions:
            return _("Aucune valeur n'est enregistrée pour cette question.")
        return _("Aucune ligne ne correspond à cette demande ({precisions}).").format(
            precisions=precisions
        )

    def _nombre(self, ligne: Ligne, colonne: str, *, signe: bool = False) -> str:
        texte = formater_nombre(ligne[colonne], self.entetes[colonne].unite)
        return f"+{texte}" if signe and (ligne[colonne] or 0) > 0 else texte

    @property
    def _principale(self) -> str:
        """The column that the sentence is about."""
        if self.resume:
            return colonne_du_resume(self.plan)
        if self.demande.cibles and self.demande.comparaison == PART:
            return PART
        return self.plan.mesures[0].alias

    @property
    def _sujet(self) -> str:
        if self.resume:
            return sujet_du_resume(self.plan)
        mesure = self.plan.mesures[0]
        if self._principale == PART:
            cibles = ", ".join(nommer_filtre(self.plan, cible) for cible in self.demande.cibles)
            return _("la part de « {cibles} » dans {mesure}").format(
                cibles=cibles, mesure=sujet(mesure)
            )
        return sujet(mesure)

    def _nom(self, ligne: Ligne, axes: Sequence[AxeChoisi] | None = None) -> str:
        noms = []
        for axe in self.plan.axes if axes is None else axes:
            valeur = ligne[axe.alias]
            nom = self.entetes[axe.alias].valeurs.get(str(valeur)) or axe.nommer(valeur)
            numero = (
                axe.definition
                and axe.definition.type in ("nombre", "booleen")
                and valeur is not None
            )
            if numero:
                nom = f"{axe.libelle.lower()} {nom}"
            elif nom[:1].islower() and not axe.temporel:
                nom = _("« {mot} »").format(mot=nom)
            noms.append(nom)
        return " / ".join(noms)

    def _ou(self, ligne: Ligne) -> str:
        """`en mars 2026`, `pour Lyon`."""
        axe, *autres = self.plan.axes
        valeur = ligne[axe.alias]
        if axe.temporel and valeur is not None and not autres:
            periodes = {etiquette_de_periode(p): p for p in self.demande.periodes}
            return (
                calendrier.situer(valeur, axe.grain)
                if axe.grain
                else calendrier.situer_periode(periodes[valeur])
            )
        return _("pour {nom}").format(nom=self._nom(ligne))

    def _chiffres(self, ligne: Ligne) -> list[str]:
        """The figure that the sentence is about, then those that go with it."""
        comparaison, principale = self.demande.comparaison, self._principale
        textes = [self._nombre(ligne, principale)]
        if self.resume:
            return textes
        if comparaison in (ECART, VARIATION) and ligne[ECART] is not None:
            ecarts = [
                self._nombre(ligne, c, signe=True)
                for c in (VARIATION, ECART)
                if ligne[c] is not None
            ]
            return ecarts if comparaison == ECART else [*textes, ecarts[0]]
        if comparaison == PART and principale != PART:
            textes.append(_("soit {part}").format(part=self._nombre(ligne, PART)))
        return textes + [
            _("{nom} : {valeur}").format(
                nom=mesure.libelle, valeur=self._nombre(ligne, mesure.alias)
            )
            for mesure in self.plan.mesures[1:]
        ]

    def _citer(self, lignes: Sequence[Ligne]) -> str:
        return formater_liste(
            [f"{self._nom(ligne)} ({', '.join(self._chiffres(ligne))})" for ligne in lignes]
        )

    def _valeur_seule(self, ligne: Ligne, precision: str = "") -> str:
        plan, comparaison = self.plan, self.demande.comparaison
        if comparaison == ECART and not self.resume:
            return self._ecart(ligne, f"{self._sujet} {precision}".strip())
        if self._principale == PART:
            alias = plan.mesures[0].alias
            texte = _("{sujet} est de {valeur}").format(
                sujet=f"{self._sujet} {precision}".strip(), valeur=self._nombre(ligne, PART)
            )
            if ligne[alias] is None:
                return texte
            return texte + _(" ({partie} sur {total})").format(
                partie=self._nombre(ligne, alias), total=self._nombre(ligne, f"{alias}_total")
            )
        sujets = [(self._sujet, self._principale)]
        sujets += [] if self.resume else [(sujet(m), m.alias) for m in plan.mesures[1:]]
        return formater_liste(
            [
                (
                    _("{sujet} est de {valeur}")
                    if ligne[colonne] is not None
                    else _("{sujet} est {valeur}")
                ).format(
                    sujet=f"{nom} {precision}".strip() if rang == 0 else nom,
                    valeur=self._nombre(ligne, colonne),
                )
                for rang, (nom, colonne) in enumerate(sujets)
            ]
        )

    def _ecart(self, ligne: Ligne, nom: str) -> str:
        alias = self.plan.mesures[0].alias
        if self.demande.cibles:
            avant, apres = (situer_filtre(self.plan, c) for c in reversed(self.demande.cibles))
        else:
            avant, apres = map(calendrier.situer_periode, self.demande.periodes)
        if ligne[alias] is None or ligne[f"{alias}_reference"] is None:
            vide, plein, colonne = (
                (apres, avant, f"{alias}_reference")
                if ligne[alias] is None
                else (avant, apres, alias)
            )
            return _("{sujet} est de {valeur} {ou} ; aucune ligne ne correspond {vide}").format(
                sujet=nom, valeur=self._nombre(ligne, colonne), ou=plein, vide=vide
            )
        return _(
            "{sujet} est de {valeur} {apres}, contre {reference} {avant}, "
            "soit un écart de {ecart} ({variation})"
        ).format(
            sujet=nom,
            valeur=self._nombre(ligne, alias),
            apres=apres,
            reference=self._nombre(ligne, f"{alias}_reference"),
            avant=avant,
            ecart=self._nombre(ligne, ECART, signe=True),
            variation=self._nombre(ligne, VARIATION, signe=True),
        )

    def _critere(self) -> str:
        colonne = colonne_de_tri(self.plan)
        if colonne in (ECART, VARIATION):
            texte = _("la variation de « {mesure} »").format(mesure=self.plan.mesures[0].libelle)
            if self.demande.comparaison == ECART:
                avant, apres = termes_compares(self.plan)
                texte = _("{sujet} ({apres} contre {avant})").format(
                    sujet=texte, avant=avant, apres=apres
                )
            return texte
        return next((sujet(m) for m in self.plan.mesures[1:] if m.alias == colonne), self._sujet)

    def _classement(self) -> str:
        demande, lignes = self.demande, self.lignes[:LIGNES_CITEES]
        bas, champs = (
            demande.ordre == "asc",
            {"sujet": self._critere(), "cites": self._citer(lignes)},
        )
        if demande.limite_par:
            champs["axe"] = next(
                a for a in self.plan.axes if a.nom == demande.limite_par
            ).libelle.lower()
            modele = (
                _("par {axe}, {sujet} est au plus bas pour {cites}")
                if bas
                else _("par {axe}, {sujet} est au plus haut pour {cites}")
            )
        elif demande.limite == 1 and len(lignes) > 1:
            modele = _("il y a égalité pour {sujet} entre {cites}")
        elif len(lignes) == 1 and not bas:
            champs |= {
                "nom": self._nom(lignes[0]),
                "chiffres": ", ".join(self._chiffres(lignes[0])),
            }
            modele = _("{nom} arrive en tête pour {sujet}, avec {chiffres}")
        elif len(lignes) == 1:
            champs |= {"ou": self._ou(lignes[0]), "chiffres": ", ".join(self._chiffres(lignes[0]))}
            modele = _("{sujet} est au plus bas {ou} : {chiffres}")
        elif colonne_de_tri(self.plan) is None:
            modele = _("pour {sujet}, la liste commence par {cites}")
        elif bas:
            modele = _("{sujet} est au plus bas pour {cites}")
        else:
            return (
                self._encadrer(self._en_tete(lignes, colonne_de_tri(self.plan) or ""))
                + self._renvoi()
            )
        return self._encadrer(modele.format(**champs)) + self._renvoi()

    def _en_tete(self, lignes: Sequence[Ligne], colonne: str) -> str:
        if lignes[0][colonne] == lignes[1][colonne]:
            return _("{sujet} est au plus haut pour {cites}").format(
                sujet=self._critere(), cites=self._citer(lignes)
            )
        return _("{nom} arrive en tête pour {sujet}, avec {chiffres}, devant {suivants}").format(
            nom=self._nom(lignes[0]),
            sujet=self._critere(),
            chiffres=", ".join(self._chiffres(lignes[0])),
            suivants=self._citer(lignes[1:]),
        )

    def _selection(self) -> str:
        """The groups that pass a threshold."""
        lignes = self.lignes[:LIGNES_CITEES]
        exact = all(seuil.operateur == "=" for seuil in self.plan.seuils)
        cites = formater_liste([*map(self._nom, lignes)]) if exact else self._citer(lignes)
        if len(self.lignes) == 1:
            modele = _("parmi les {choses} {conditions}, on ne trouve que {cites}")
        elif len(self.lignes) > LIGNES_CITEES:
            modele = _("parmi les {choses} {conditions} figurent {cites}")
        else:
            modele = _("les {choses} {conditions} sont {cites}")
        choses = au_pluriel(self.plan.axes[-1])
        return (
            self._encadrer(
                modele.format(choses=choses, conditions=conditions(self.plan), cites=cites)
            )
            + self._renvoi()
        )

    def _renvoi(self) -> str:
        return " " + _("Le tableau donne la suite.") if len(self.lignes) > LIGNES_CITEES else ""

    def _chiffrees(self, colonne: str) -> list[Ligne]:
        lignes = [ligne for ligne in self.lignes if ligne[colonne] is not None]
        return sorted(lignes, key=lambda ligne: ligne[colonne], reverse=True)

    def _ventilation(self) -> str:
        colonne = colonne_de_tri(self.plan) or self._principale
        lignes = self._chiffrees(colonne)
        # A cut list shows its largest figure only if it was sorted on it.
        if len(lignes) < 2 or (self.tronque and (len(self.plan.axes) > 1 or self.plan.temps)):
            modele = _("pour {sujet}, la liste commence par {cites}")
            return self._encadrer(
                modele.format(sujet=self._critere(), cites=self._citer(self.lignes[:3]))
            )
        tete = lignes if len(lignes) <= LIGNES_CITEES else lignes[:3]
        phrase = self._en_tete(tete, colonne)
        if (
            len(lignes) > len(tete)
            and not self.tronque
            and lignes[-1][colonne] != lignes[-2][colonne]
        ):
            phrase += _(" ; {dernier} ferme la marche").format(dernier=self._citer(lignes[-1:]))
        return self._encadrer(phrase)

    def _serie(self) -> str:
        lignes, principale = self.lignes, self._principale
        if self.demande.comparaison == CUMUL and not self.tronque:
            phrase = _("en cumul, {sujet} atteint {valeur} {ou}").format(
                sujet=self._sujet, valeur=self._nombre(lignes[-1], CUMUL), ou=self._ou(lignes[-1])
            )
            return self._encadrer(phrase)

        def point(ligne: Ligne) -> str:
            valeur, *autres = self._chiffres(ligne)
            return f"{valeur} {self._ou(ligne)}" + (f" ({', '.join(autres)})" if autres else "")

        classees = self._chiffrees(principale)
        if len(lignes) <= 4 or len(classees) < 2 or self.tronque:
            phrase = _("{sujet} est de {valeur}").format(
                sujet=self._sujet, valeur=formater_liste([*map(point, lignes[:4])])
            )
        else:
            phrase = _("{sujet} culmine à {haut} et descend à {bas}").format(
                sujet=self._sujet, haut=point(classees[0]), bas=point(classees[-1])
            )
        partielle = (
            _("La dernière période affichée n'est pas terminée.") if self._en_cours() else ""
        )
        return f"{self._encadrer(phrase)} {partielle}".strip()

    def _en_cours(self) -> bool:
        axe = self.plan.axes[0]
        en_cours = axe.grain in GRAINS[1:] and calendrier.etiquette(aujourdhui(), axe.grain)
        return bool(self.lignes[-1][axe.alias] == en_cours)

    def _liste(self) -> str:
        axes = self.plan.axes[:1] if self.demande.detail else self.plan.axes
        tri = colonne_de_tri(self.plan)
        noms = [
            self._nom(ligne, axes) + (f" ({self._nombre(ligne, tri)})" if tri else "")
            for ligne in self.lignes[: LIGNES_CITEES * 2]
        ]
        if self.demande.limite == 1 and self.demande.trier_par in self.demande.axes[1:]:
            recente = _("la ligne la plus récente est {cite} ({date})")
            ancienne = _("la ligne la plus ancienne est {cite} ({date})")
            rang = self.demande.axes.index(self.demande.trier_par)
            date = self._nom(self.lignes[0], [self.plan.axes[rang]])
            modele = recente if self.demande.ordre == "desc" else ancienne
            return self._encadrer(modele.format(cite=noms[0], date=date))
        complete = len(self.lignes) <= LIGNES_CITEES * 2
        modele = _("la liste comprend {cites}") if complete else _("la liste commence par {cites}")
        phrase = modele.format(cites=formater_liste(noms if complete else noms[:LIGNES_CITEES]))
        return self._encadrer(phrase) + ("" if complete else self._renvoi())
