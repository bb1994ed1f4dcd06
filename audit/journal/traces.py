"""What Vigie tells the operator's tools: JSON lines on standard error, and OpenTelemetry spans."""

import json
import logging
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from opentelemetry import trace

from audit.contexte import Contexte
from audit.journal.entree import a_plat
from audit.journal.evenements import CHAMPS_LIBRES
from audit.journal.tables import EvenementStocke
from data.environnement import variable

_lignes = logging.getLogger("vigie.audit")
_lignes.propagate = False
_traceur = trace.get_tracer("vigie")
_activation = threading.Lock()


def activer_lignes_json() -> None:
    """From now on, writes each event on standard error as it was stored, hence redacted."""
    with _activation:
        if not _lignes.handlers:
            _lignes.addHandler(logging.StreamHandler())
            _lignes.setLevel(logging.INFO)


def publier(lignes: Sequence[EvenementStocke]) -> None:
    if _lignes.handlers:
        # No erasure reaches what collects these lines.
        tus = CHAMPS_LIBRES if variable("VIGIE_SORTIE_SANS_TEXTE") else set()
        for ligne in lignes:
            champs = {nom: valeur for nom, valeur in a_plat(ligne).items() if nom not in tus}
            # ASCII only, so that no character can end the line or drive a terminal.
            _lignes.info(json.dumps(champs))


def activer_traces() -> None:
    """Exports spans if an OTLP endpoint is set, unless the host program has its own provider."""
    if variable("OTEL_EXPORTER_OTLP_ENDPOINT") or variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
        from audit.journal.otlp import fournisseur

        with _activation:
            if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
                trace.set_tracer_provider(fournisseur())


@contextmanager
def portee(nom: str, contexte: Contexte) -> Iterator[None]:
    """A span in the trace of the context's events. Spans opened inside it share that trace."""
    identifiant, parent = int(contexte.trace, 16), None
    if trace.get_current_span().get_span_context().trace_id != identifiant:
        echantillonne = trace.TraceFlags(trace.TraceFlags.SAMPLED)
        racine = trace.SpanContext(identifiant, secrets.randbits(63) + 1, True, echantillonne)
        parent = trace.set_span_in_context(trace.NonRecordingSpan(racine))
    attributs = {"vigie.source": contexte.source, "vigie.role": contexte.utilisateur.role}
    with _traceur.start_as_current_span(nom, parent, attributes=attributs, record_exception=False):
        yield
