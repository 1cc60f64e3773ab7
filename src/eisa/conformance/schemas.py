"""JSON Schemas of the models, with the rules that their validators hold and pydantic cannot see."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from eisa.isa.instruction import EXTENSION_OPCODE, Node
from eisa.isa.parameters import PARAMETERS
from eisa.isa.references import ResourceSelector
from eisa.isa.spatial import Components

BINDING = {"type": "string", "pattern": r"^\$", "description": "The name of one of the instruction's bindings."}


class _Generator(GenerateJsonSchema):
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        kind = schema["cls"]
        made = super().model_schema(schema)
        if issubclass(kind, Components) and kind.dimension.units:
            made["properties"]["unit"] = {"enum": list(kind.dimension.units)}
        if issubclass(kind, Node):
            opcodes = [{"enum": list(PARAMETERS)}, {"type": "string", "pattern": f"^{EXTENSION_OPCODE.pattern}$"}]
            made["properties"] |= {"opcode": {"anyOf": opcodes}, "parameters": {"type": "object"}}
            made["allOf"] = [
                {
                    "if": {"properties": {"opcode": {"const": opcode}}},
                    "then": {"properties": {"parameters": self.generate_inner(model.__pydantic_core_schema__)}},
                }
                for opcode, model in PARAMETERS.items()
            ]
        return {"anyOf": [made, BINDING]} if kind is ResourceSelector else made

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        """A member's tag has a default, but a union cannot be read without it."""
        choices = super().tagged_union_schema(schema)["oneOf"]
        tag = schema["discriminator"]
        return {"anyOf": choices, **({"required": [tag]} if isinstance(tag, str) else {})}


def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    """A model's JSON Schema. Rules that span several fields, such as that a graph has no cycle, are beyond it."""
    for each in PARAMETERS.values():
        each.model_rebuild()  # they are built on first use
    return {"$schema": _Generator.schema_dialect, **model.model_json_schema(schema_generator=_Generator)}
