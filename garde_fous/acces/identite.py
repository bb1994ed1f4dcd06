"""Who a visitor is: what an OIDC provider says of them, or a user of a loopback server."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from data.configuration import Droit, configuration
from data.environnement import dossier, variable
from data.erreurs import ErreurConfiguration, Refus
from data.fichiers import lire_toml
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur, utilisateur_local

CLES_OIDC = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_ORDINAIRES = {"analyser", "ouvrir_ticket"}
_EN_TETES_DE_RELAIS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip")


class ConnexionRequise(Refus):
    """Signing in, or signing in again, lifts this refusal."""


@dataclass(frozen=True)
class Identite:
    """A person and the roles that they may take, the usual one first."""

    id: str
    roles: tuple[str, ...]
    nom: str
    courriel: str = ""
    locale: bool = False
    # When the token does not list their groups: what an administrator can do about it.
    lacune: str = ""

    def roles_pour(self, droit: Droit) -> list[str]:
        return [role for role in self.roles if Utilisateur(self.id, role).peut(droit)]

    def utilisateur(self, souhait: str | None, droit: Droit = "analyser") -> Utilisateur:
        """Acts under the role wished for, or else under one that has `droit`.

        A demo role stays even where it is refused: that is what trying it shows.
        """
        role = souhait if souhait and souhait in self.roles else ""
        capables = self.roles_pour(droit)
        if role not in capables and not (role and self.locale):
            role = next(filter(None, [*capables, role, *self.roles]), "")
        if self.locale and role != utilisateur_local().role:
            # A user of its own, so that a narrow role never reopens a wider one's conversations.
            return Utilisateur(f"demo-{role}", role, demo=True)
        return Utilisateur(self.id, role, self.courriel)


def identite_locale(*, proprietaire: bool = True) -> Identite:
    """Without sign-in: the owner may try every role, a visitor those that change no setting."""
    local, roles = utilisateur_local(), configuration().tous_les_roles
    noms = dict.fromkeys((local.role, *roles))
    if not proprietaire:
        noms = {n: None for n in roles if n != local.role and "administrer" not in roles[n].droits}
    return Identite(local.id, tuple(noms), local.id, locale=True)


def identite_oidc(jeton: Mapping[str, Any]) -> Identite:
    """Reads the claims of a verified ID token. Roles follow today's configuration."""
    reglages = configuration().identite
    # `exp` only bounds the sign-in itself, which Streamlit has checked: Keycloak gives 5 minutes.
    debut = jeton.get("iat")
    if not isinstance(debut, int | float) or debut + reglages.session_heures * 3600 <= time.time():
        raise ConnexionRequise(
            "session_expiree", _("Votre session a expiré."), _("Connectez-vous à nouveau.")
        )
    # Some providers let anyone type any address: only a verified one names a person.
    # Entra ID vouches for it in `xms_edov` instead.
    garantie = jeton.get("email_verified", jeton.get("xms_edov"))
    verifie = str(jeton.get("email") or "") if garantie in (True, "true", "1") else ""
    revendication = reglages.identifiant or ("email" if verifie else "sub")
    if not (identifiant := _revendication(jeton, revendication)):
        raise ErreurConfiguration(
            _("Le fournisseur d'identité n'envoie pas « {nom} ».").format(nom=revendication),
            _("Corrigez identite.identifiant dans vigie.toml."),
        )
    groupes = {groupe for nom in reglages.groupes for groupe in _revendication(jeton, nom)}
    # Keycloak writes paths. Only the root is dropped: `/stagiaires/direction` is not `direction`.
    groupes |= {groupe.removeprefix("/") for groupe in groupes}
    roles = configuration().tous_les_roles
    tenus = [
        nom
        for nom, role in roles.items()
        # A directory may hold a group of any name: only an analyst's role goes by its own.
        if groupes.intersection(role.groupes or ([nom] if {*role.droits} <= _ORDINAIRES else []))
        or (verifie and verifie.lower() in map(str.lower, role.groupes))
    ]
    tenus.sort(key=lambda nom: -len(roles[nom].droits))
    nom = str(jeton.get("name") or identifiant[0])
    return Identite(
        identifiant[0], tuple(tenus), nom, verifie, lacune=_lacune(jeton, reglages.groupes)
    )


def _lacune(jeton: Mapping[str, Any], noms: Sequence[str]) -> str:
    if "groups" in noms and (
        _revendication(jeton, "_claim_names.groups") or jeton.get("hasgroups")
    ):
        return _(
            "Votre compte a trop de groupes : le fournisseur d'identité a omis « groups ». "
            "Demandez à un administrateur de n'envoyer que ceux de Vigie (docs/sign-in.md)."
        )
    if noms and not any(_revendication(jeton, nom) for nom in noms):
        return _(
            "Le jeton du fournisseur d'identité ne contient pas : {noms}. Demandez à un "
            "administrateur d'y mettre vos groupes ou vos rôles (docs/sign-in.md)."
        ).format(noms=", ".join(noms))
    return ""


def _revendication(jeton: Mapping[str, Any], nom: str) -> list[str]:
    """A claim's values. A dotted name is a path, unless a claim bears it whole (a URL may)."""
    valeur: Any = jeton
    for cle in [nom] if nom in jeton else nom.split("."):
        valeur = valeur.get(cle) if isinstance(valeur, Mapping) else None
    valeurs = valeur if isinstance(valeur, list | tuple) else [valeur]
    return [str(element) for element in valeurs if element and isinstance(element, str | int)]


def fichier_secrets() -> Path:
    return dossier() / "secrets.toml"


def adresse_de_retour(fichiers: Sequence[str]) -> str | None:
    """The `redirect_uri` of the OIDC settings in these secrets files; None without OIDC.

    Streamlit takes a broken file for an absent one, which would turn sign-in off: this raises.
    """
    auth: Any = None
    for fichier in filter(Path.is_file, map(Path, fichiers)):
        auth = lire_toml(fichier).get("auth", auth)
    if auth is None and not fichier_secrets().exists():
        return None
    if fichier_secrets().exists() and fichier_secrets() not in map(Path, fichiers):
        raise ErreurConfiguration(
            _("Ce serveur n'a pas chargé le fichier secrets.toml du dossier de travail."),
            _("Démarrez-le avec la commande vigie, ou passez ce fichier à --secrets.files."),
        )
    if absentes := [cle for cle in CLES_OIDC if not isinstance(auth, dict) or not auth.get(cle)]:
        raise ErreurConfiguration(
            _("Il manque {cles} dans la section [auth] de secrets.toml.").format(
                cles=", ".join(absentes)
            ),
            _("Complétez ce fichier, puis redémarrez Vigie."),
        )
    return str(auth["redirect_uri"])


def est_locale(hote: str | None) -> bool:
    with suppress(ValueError):
        return hote == "localhost" or ip_address(hote or "").is_loopback
    return False


def acces_libre() -> bool:
    """Whether the operator accepts that whoever reaches the server is its administrator."""
    return variable("VIGIE_ACCES_LIBRE") == "1"


def exiger_serveur_local(adresse: str | None, en_tetes: Mapping[str, str]) -> None:
    """Without sign-in, only this machine is served.

    A foreign `Host` is a site whose name was pointed at this machine; a forwarding header is a
    proxy that opens the server to others.
    """
    if acces_libre():
        return
    try:
        hote = urlsplit("//" + en_tetes.get("Host", "localhost")).hostname
    except ValueError:
        hote = None
    relaye = any(nom in en_tetes for nom in _EN_TETES_DE_RELAIS)
    if relaye or not est_locale(adresse) or not est_locale(hote):
        raise ErreurConfiguration(
            _("Sans connexion OIDC, Vigie ne sert que cette machine, sur 127.0.0.1."),
            _(
                "Configurez la connexion (docs/sign-in.md), ou définissez VIGIE_ACCES_LIBRE=1 "
                "pour que tout visiteur soit administrateur."
            ),
        )
