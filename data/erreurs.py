"""The root of every error that Vigie can explain to a user."""


class ErreurVigie(Exception):
    """Programs read `code`; people read the message (the cause) and `conseil` (the next step)."""

    def __init__(self, code: str, message: str, conseil: str = "") -> None:
        super().__init__(code, message, conseil)
        self.code = code
        self.message = message
        self.conseil = conseil

    def __str__(self) -> str:
        return f"{self.message} {self.conseil}".strip()

    def en_donnees(self) -> dict[str, str]:
        """The form that tools and `--json` commands return."""
        return {"erreur": self.message, "code": self.code, "conseil": self.conseil}


class Refus(ErreurVigie):
    """A rule forbids the request, or the request is invalid. Nothing is broken."""

    # Set by the audited door, so that its callers do not log the refusal again.
    inscrit = False


class ErreurConfiguration(ErreurVigie):
    """A setting, a policy or a catalogue is wrong."""

    def __init__(self, message: str, conseil: str = "") -> None:
        super().__init__("configuration", message, conseil)
        self.args = (message, conseil)
