"""Sends spans to the OTLP endpoint with their content removed, whatever ADK is told to record."""

from collections.abc import Sequence

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExportResult
from opentelemetry.trace import Status

from data.environnement import variable

_ATTRIBUTS_PERMIS = (
    "vigie.",
    "error.type",
    "gen_ai.agent.name",
    "gen_ai.conversation.id",
    "gen_ai.operation.name",
    "gen_ai.provider.name",
    "gen_ai.request.model",
    "gen_ai.response.finish_reasons",
    "gen_ai.response.model",
    "gen_ai.system",
    "gen_ai.tool.name",
    "gen_ai.usage.",
)


def _permis(attribut: str) -> bool:
    return any(
        attribut.startswith(nom) if nom.endswith(".") else attribut == nom
        for nom in _ATTRIBUTS_PERMIS
    )


def _sans_contenu(portee: ReadableSpan) -> ReadableSpan:
    """Events and status descriptions go too: they hold exception messages."""
    return ReadableSpan(
        name=portee.name,
        context=portee.context,
        # The only remote parent is the one that `traces.portee` makes up to impose a trace id.
        parent=None if portee.parent and portee.parent.is_remote else portee.parent,
        resource=portee.resource,
        attributes={nom: v for nom, v in (portee.attributes or {}).items() if _permis(nom)},
        kind=portee.kind,
        status=Status(portee.status.status_code),
        start_time=portee.start_time,
        end_time=portee.end_time,
        instrumentation_scope=portee.instrumentation_scope,
    )


class _Exportateur(OTLPSpanExporter):
    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        return super().export([_sans_contenu(portee) for portee in spans])


def fournisseur() -> TracerProvider:
    service = {"service.name": variable("OTEL_SERVICE_NAME") or "vigie"}
    resultat = TracerProvider(resource=Resource.create(service))
    resultat.add_span_processor(BatchSpanProcessor(_Exportateur()))
    return resultat
