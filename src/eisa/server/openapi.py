"""What FastAPI cannot infer: the token, the bodies that we parse ourselves, and the events."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from eisa.isa.base import Model
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction

REFERENCE = "#/components/schemas/{model}"
LINKS = {
    name: {"operationId": name, "parameters": {"instruction_id": "$response.body#/handles/0/instruction_id"}}
    for name in ("inspect", "subscribe", "cancel", "pause", "resume")
}


def _named(model: str) -> dict[str, str]:
    return {"$ref": REFERENCE.format(model=model)}


_DATA = {"type": "string", "contentMediaType": "application/json", "contentSchema": _named("Event")}
_FRAME = {"type": "object", "properties": {"id": {"type": "string"}, "data": _DATA}}
EVENTS = {"description": "Server-sent events.", "content": {"text/event-stream": {"schema": _FRAME}}}


def submission(model: type[Model]) -> dict[str, Any]:
    """The OpenAPI request body and responses of a route that takes this model."""
    either = {"anyOf": [_named("Receipt"), _named("Refusal")]}
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": _named(model.__name__)}}},
        "responses": {
            "202": {"description": "Accepted, now or before.", "links": LINKS},
            "422": {
                "description": "Rejected, or not of the schema. Nothing will move.",
                "content": {"application/json": {"schema": either}},
            },
        },
    }


def complete_openapi(app: FastAPI) -> None:
    """Adds the hand-parsed models and the bearer scheme to the application's OpenAPI document."""
    inferred = app.openapi

    @cache
    def openapi() -> dict[str, Any]:
        document = inferred()
        _, own = models_json_schema(
            [(model, "validation") for model in (ActionGraph, Instruction, Event)], ref_template=REFERENCE
        )
        document["components"] = {
            "schemas": own["$defs"] | document["components"]["schemas"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        }
        return {**document, "security": [{"token": []}]}

    app.openapi = openapi  # type: ignore[method-assign]
