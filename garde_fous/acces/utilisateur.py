"""A user, and the rights of the role in use."""

import getpass
from collections.abc import Callable
from dataclasses import dataclass, field

from data.configuration import Droit, configuration
from data.erreurs import Refus
from data.langue import _


@dataclass(frozen=True)
class Utilisateur:
    """`role` is the one in use: it sets the rights and the policy."""

    id: str
    role: str
    courriel: str = ""
    demo: bool = False
    # Raises a refusal once the session that this user came from has ended or lost the role.
    controle: Callable[[], None] | None = field(default=None, compare=False, repr=False)

    def peut(self, droit: Droit) -> bool:
        role = configuration().tous_les_roles.get(self.role)
        return role is not None and droit in role.droits

    def exiger(self, droit: Droit) -> None:
        """Every action starts here, however long ago its page was drawn."""
        if self.controle:
            self.controle()
        if not self.peut(droit):
            raise refus_du_role(self.role)


def refus_du_role(role: str) -> Refus:
    if not role:
        return Refus(
            "aucun_role",
            _("Votre compte n'a aucun rôle dans Vigie."),
            _("Demandez à un administrateur de vous ajouter à un groupe autorisé."),
        )
    return Refus(
        "acces_refuse",
        _("Le rôle « {role} » ne permet pas cette action.").format(role=role),
        _("Demandez ce droit à un administrateur."),
    )


# Signs what Vigie does or notices by itself.
SYSTEME = Utilisateur("vigie", "administrateur")


def utilisateur_local() -> Utilisateur:
    """The owner of the working folder, who can edit its policy anyway."""
    try:
        nom = getpass.getuser()
    except (KeyError, OSError):  # A container may run under an id that has no account.
        nom = "local"
    return Utilisateur(nom, "administrateur")
