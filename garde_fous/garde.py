"""The guard inside a worker: one engine, one policy, one query at a time."""

import hashlib
import time
from collections.abc import Mapping

from data.erreurs import ErreurVigie
from data.politique import Politique
from data.structure import Structure
from garde_fous.adresse import Adresse
from garde_fous.erreurs import RequeteRefusee, erreur_sql, filtre_invalide, memoire_depassee
from garde_fous.moteurs import creer_moteur
from garde_fous.moteurs.cellules import lire_lignes
from garde_fous.moteurs.moteur import ErreurMoteur
from garde_fous.perimetre import Perimetre
from garde_fous.perimetre.structure import structure_autorisee, structure_complete
from garde_fous.resultat import Decision, Execution, Parametre, Privileges
from garde_fous.sonde import Sonde
from garde_fous.sql.controle import RequeteControlee, controler


class Garde:
    def __init__(self, adresse: Adresse, politique: Politique) -> None:
        self.moteur = creer_moteur(adresse, politique)
        self._politique = politique
        self._perimetre: Perimetre | None = None
        self._sonde = Sonde(self.moteur)
        self._version = ""

    def preparer(self) -> Perimetre:
        """Applies the policy to the database as it is now. Every request starts here."""
        self.moteur.interrompu = False
        if self.moteur.actualiser() or self._perimetre is None:
            # Forgotten first: after a failure, nothing may run under the previous schema's rules.
            ancien, self._perimetre = self._perimetre, None
            catalogue = self.moteur.lire_catalogue()
            if ancien is None or ancien.catalogue != catalogue:
                ancien = Perimetre(catalogue, self._politique)
                self._essayer_les_filtres(ancien)
                self._version = hashlib.sha256(repr(catalogue).encode()).hexdigest()
            self.moteur.restreindre([table.sql for table in ancien.tables if not table.obstacle])
            self._sonde.oublier()
            self._perimetre = ancien
        return self._perimetre

    def structure(self, version_connue: str) -> tuple[str, Structure | None]:
        perimetre = self.preparer()
        inchangee = version_connue == self._version
        return self._version, None if inchangee else structure_autorisee(perimetre)

    def inventaire(self) -> Structure:
        self.preparer()
        return structure_complete(self.moteur.lire_catalogue(complet=True))

    def privileges(self, role: str) -> Privileges:
        from garde_fous.moteurs.droits import bilan_des_droits

        return bilan_des_droits(self.moteur, self.preparer(), role)

    def analyser(self, requete: str, parametres: Mapping[str, Parametre]) -> Decision:
        controlee = controler(requete, parametres, self.preparer())
        return Decision(controlee.tables, controlee.colonnes_masquees)

    def executer(
        self, requete: str, parametres: Mapping[str, Parametre], lignes_max: int
    ) -> Execution:
        debut = time.perf_counter()
        controlee = controler(requete, parametres, self.preparer())
        try:
            with self.moteur.lire(controlee.sql, controlee.valeurs) as curseur:
                lecture = lire_lignes(curseur, lignes_max)
        except (ErreurMoteur, RequeteRefusee, MemoryError) as cause:
            raise _refus_de(cause, controlee) from None
        champs = controlee.champs_places(len(lecture.colonnes))
        return Execution(
            resultat={
                "colonnes": controlee.entetes(lecture.colonnes),
                "lignes": lecture.lignes,
                "tronque": lecture.tronque,
                "colonnes_masquees": list(controlee.colonnes_masquees),
            },
            requete=controlee.requete,
            sql_execute=controlee.sql,
            dialecte=self.moteur.adresse.dialecte,
            tables=controlee.tables,
            positions_masquees=tuple(i for i, champ in enumerate(champs) if champ.masques),
            positions_constantes=tuple(i for i, champ in enumerate(champs) if champ.constant),
            avertissements=(
                *controlee.avertissements,
                *lecture.avertissements,
                *self._sonde.valeurs_absentes(controlee.valeurs_cherchees),
            ),
            duree_ms=(time.perf_counter() - debut) * 1000,
        )

    def _essayer_les_filtres(self, perimetre: Perimetre) -> None:
        self.moteur.restreindre(None)
        for table in perimetre.tables:
            if not table.filtree:
                continue
            try:
                self.moteur.lignes(f"SELECT 1 FROM {table.sql} AS t LIMIT 0")
            except ErreurMoteur as cause:
                raise filtre_invalide(table.nom, str(cause)) from None


def _refus_de(cause: BaseException, controlee: RequeteControlee) -> ErreurVigie:
    if isinstance(cause, RequeteRefusee):
        refus = cause
    elif isinstance(cause, MemoryError):
        refus = memoire_depassee()
    else:
        refus = erreur_sql(controlee.restituer(str(cause))[:500])
    refus.tables, refus.colonnes_masquees = controlee.tables, controlee.colonnes_masquees
    return refus
