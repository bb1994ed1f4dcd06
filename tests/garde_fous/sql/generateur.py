"""Writes a query from a tape of bytes. Zero is the simplest choice, so tapes shrink well."""

SOURCES = {
    "clients": {"id": "n", "ville": "t", "region": "t", "nom": "t", "email": "t", "initiale": "t"},
    "commandes": {"id": "n", "client_id": "n", "statut": "t"},
    "produits": {"id": "n", "nom": "t"},
    "annuaire": {"id": "n", "ville": "t", "contact": "t"},
    "salaires": {"id": "n", "employe": "t", "montant": "n"},
}
SECRETES = {"nom", "email", "initiale", "contact"}
TEXTES = ["'Paris'", "'Martin'", "'M'", "''", "'Lille'", "'livree'"]
# These fail on a text, and quote it.
ERREURS = {
    "sqlite": "json_extract('{{}}', {})",
    "duckdb": "CAST({} AS INTEGER)",
    "postgres": "CAST({} AS INTEGER)",
}
CONCATENATIONS = {"sqlite": "group_concat({})", "duckdb": "list({})", "postgres": "array_agg({})"}
JOINTURES = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]


class Generateur:
    def __init__(self, ruban, moteur):
        self._ruban = iter(ruban)
        self._moteur = moteur
        self._numero = 0

    def choisir(self, options):
        options = list(options)
        return options[next(self._ruban, 0) % len(options)]

    def parfois(self, une_fois_sur):
        return self.choisir(range(une_fois_sur)) == une_fois_sur - 1

    def requete(self, profondeur=2, etapes=None, dehors=(), types=None):
        """The text, and its columns' names and types."""
        etapes, debut = dict(etapes or {}), ""
        if profondeur and self.parfois(4):
            debut = self.etape(profondeur - 1, etapes)
        sql, colonnes = self.select(profondeur, etapes, dehors, types)
        if profondeur and self.parfois(6):
            operateur = self.choisir(["UNION ALL", "UNION", "EXCEPT", "INTERSECT"])
            sql += f" {operateur} {self.select(0, etapes, dehors, list(colonnes.values()))[0]}"
        if self.parfois(3):
            sql += f" ORDER BY {self.choisir([1, len(colonnes), *colonnes])}"
            sql += self.choisir(["", " DESC"])
        return debut + sql + self.choisir(["", "", " LIMIT 3"]), colonnes

    def etape(self, profondeur, etapes):
        nom = self.choisir(["t", "u", "clients", "salaires"])
        sql, etapes[nom] = self.requete(profondeur, etapes)
        if self.parfois(4):
            sql = f"SELECT * FROM ({sql}) r UNION SELECT * FROM {nom}"
            return f"WITH RECURSIVE {nom} AS ({sql}) "
        return f"WITH {nom} AS ({sql}) "

    def select(self, profondeur, etapes, dehors, types):
        source, locales = self.jointures(profondeur, etapes)
        portee = (profondeur, etapes, [*locales, *dehors])
        if not self.parfois(3):
            source += f" WHERE {self.condition(*portee)}"
        if not types and len({c.split(".")[0] for c, _type in locales}) == 1 and self.parfois(4):
            return f"SELECT * FROM {source}", {c.split(".")[1]: type_ for c, type_ in locales}
        types = types or [self.choisir("nt") for _rang in range(self.choisir([1, 2, 3]))]
        if self.parfois(4):
            cles = [self.colonne(locales, type_) for type_ in types]
            valeurs = [self.choisir([cle, f"max({cle})"]) for cle in cles]
            source += f" GROUP BY {', '.join(cles)}"
            source += self.choisir(["", " HAVING count(*) > 1", f" HAVING min({cles[0]}) IS NULL"])
        elif self.parfois(12):
            liste = CONCATENATIONS[self._moteur].format(self.colonne(locales, "n"))
            valeurs = [f"CAST({liste} AS TEXT)" if t == "t" else "count(*)" for t in types]
        else:
            valeurs = [self.projection(type_, *portee) for type_ in types]
        noms = [
            self.choisir([f"c{r}", ["id", "nom", "ville"][r % 3] + "_" * (r // 3)])
            for r in range(len(types))
        ]
        liste = ", ".join(f"{valeur} AS {nom}" for valeur, nom in zip(valeurs, noms, strict=True))
        distinct = "DISTINCT " if self.parfois(8) else ""
        return f"SELECT {distinct}{liste} FROM {source}", dict(zip(noms, types, strict=True))

    def jointures(self, profondeur, etapes):
        sql, colonnes = self.source(profondeur, etapes, [])
        for _jointure in range(self.choisir([0, 0, 1, 1, 2])):
            droite, nouvelles = self.source(profondeur, etapes, colonnes)
            jointure = self.choisir(JOINTURES)
            type_ = self.choisir("nnt")
            egalite = f"{self.colonne(colonnes, type_)} = {self.colonne(nouvelles, type_)}"
            commune = self.colonne(nouvelles, type_).rpartition(".")[2]
            sql = self.choisir(
                [
                    *[f"{sql} {jointure} {droite} ON {egalite}"] * 3,
                    f"({sql} {jointure} {droite} ON {egalite})",
                    f"{sql} {jointure} {droite} USING ({commune})",
                    f"{sql} NATURAL {jointure} {droite}",
                    f"{sql} CROSS JOIN {droite}",
                ]
            )
            colonnes = colonnes + nouvelles
        return sql, colonnes

    def source(self, profondeur, etapes, gauche):
        self._numero += 1
        alias = f"a{self._numero}"
        if profondeur and self.parfois(5):
            laterale = gauche and self._moteur != "sqlite" and self.parfois(3)
            sql, colonnes = self.requete(profondeur - 1, etapes, gauche if laterale else ())
            sql = f"LATERAL ({sql})" if laterale else f"({sql})"
        else:
            ordinaires = [
                "clients",
                "commandes",
                "clients",
                "produits",
                "annuaire",
                *etapes,
                *etapes,
            ]
            sql = "salaires" if self.parfois(60) else self.choisir(ordinaires)
            colonnes = (SOURCES | etapes)[sql]
            schema = "public" if self._moteur == "postgres" else "main"
            if sql not in etapes:
                sql = self.choisir([sql, sql.upper(), f'"{sql}"', f"{schema}/**/.{sql}"])
        return f"{sql} {alias}", [(f"{alias}.{nom}", type_) for nom, type_ in colonnes.items()]

    def colonne(self, colonnes, type_, secrete_une_fois_sur=8):
        """Masked columns come seldom, or nearly every query would be refused."""
        secrete = self.parfois(secrete_une_fois_sur)
        noms = [
            c for c, t in colonnes if t == type_ and (secrete or c.split(".")[1] not in SECRETES)
        ]
        nom = self.choisir(noms or ["(1 + 0)" if type_ == "n" else "lower('A')"])
        return nom.rpartition(".")[2] if self.parfois(16) else nom

    def projection(self, type_, profondeur, etapes, colonnes):
        if self.parfois(6):
            cle = self.colonne(colonnes, self.choisir("nt"))
            cadre = self.choisir(["", f"ORDER BY {cle}", f"PARTITION BY {cle}"])
            decalage = f"lag({self.colonne(colonnes, type_)})"
            fonction = self.choisir([decalage, "row_number()" if type_ == "n" else decalage])
            return f"{fonction} OVER ({cadre})"
        if self.parfois(3):
            return self.valeur(type_, profondeur, etapes, colonnes)
        return self.colonne(colonnes, type_, 2)

    def valeur(self, type_, profondeur, etapes, colonnes):
        colonne = self.colonne(colonnes, type_)
        constante = self.choisir(["1", "3", "0"] if type_ == "n" else TEXTES)
        forme = self.choisir(range(8))
        if forme == 7 and profondeur:
            sql, noms = self.requete(profondeur - 1, etapes, colonnes, [type_])
            return f"(SELECT max(s.{next(iter(noms))}) FROM ({sql}) s)"
        if forme == 6:
            return f"CASE WHEN {self.condition(0, etapes, colonnes)} THEN {colonne} END"
        calcul = f"length({self.colonne(colonnes, 't')})" if type_ == "n" else f"upper({colonne})"
        return [colonne, constante, calcul, f"coalesce({colonne}, {constante})"][forme % 4]

    def condition(self, profondeur, etapes, colonnes):
        type_ = self.choisir("tn")
        gauche = self.colonne(colonnes, type_)
        forme = self.choisir(range(10))
        if forme == 9:
            gauche, droite = (self.condition(0, etapes, colonnes) for _cote in range(2))
            return f"({gauche} {self.choisir(['AND', 'OR', 'AND NOT'])} {droite})"
        if forme >= 7 and profondeur:
            sql = self.requete(profondeur - 1, etapes, colonnes, [type_])[0]
            operateur = self.choisir([f"{gauche} IN", f"{gauche} NOT IN", "EXISTS", "NOT EXISTS"])
            return f"{operateur} ({sql})"
        if forme == 6:
            # Raised only by the hidden rows, which are the only ones in Lille.
            texte = self.colonne(colonnes, "t")
            erreur = ERREURS[self._moteur].format(texte)
            return f"CASE WHEN {texte} LIKE 'Lille%' THEN {erreur} END IS NULL"
        if forme == 5:
            return f"{gauche} IS NOT NULL"
        operateur = self.choisir([">=", "<>", "=", "<"])
        return f"{gauche} {operateur} {self.valeur(type_, profondeur, etapes, colonnes)}"
