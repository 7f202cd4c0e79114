"""Avro single-object messages, with the schemas of `schemas/`."""

import json
from io import BytesIO
from pathlib import Path

from fastavro import parse_schema, schemaless_reader, schemaless_writer
from fastavro.schema import fingerprint, to_parsing_canonical_form

HEADER_BYTES = 10
NAMED = {
    named["name"]: named
    for file in (Path(__file__).parents[2] / "schemas").glob("*.avsc")
    for named in json.loads(file.read_text())
}


def spelled_out(schema, seen):
    if isinstance(schema, list):
        return [spelled_out(branch, seen) for branch in schema]
    if isinstance(schema, dict):
        return {key: value if key == "type" else spelled_out(value, seen) for key, value in schema.items()}
    if schema not in NAMED or schema in seen:
        return schema
    seen.add(schema)
    named = dict(NAMED[schema])
    if "fields" in named:
        named["fields"] = [{**field, "type": spelled_out(field["type"], seen)} for field in named["fields"]]
    return named


def encoder(name):
    schema = parse_schema(spelled_out(name, set()))
    header = b"\xc3\x01" + bytes.fromhex(fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO"))

    def encode(record):
        out = BytesIO()
        out.write(header)
        schemaless_writer(out, schema, record)
        return out.getvalue()

    return encode


def branch(name, record):
    """Naming a union's branch saves fastavro from validating the record to find it."""
    return record and (f"{NAMED[name]['namespace']}.{name}", record)


RECORDS = {
    "name": "records",
    "type": spelled_out({"type": "array", "items": "InputRecord"}, set()),
}
BATCH = parse_schema({"type": "record", "name": "Batch", "fields": [RECORDS]})


def decode_all(values):
    """Reads the messages as one array, so that fastavro sets up once for all of them."""
    count = BytesIO()
    schemaless_writer(count, "long", len(values))
    array = b"".join([count.getvalue(), *[value[HEADER_BYTES:] for value in values], b"\0"])
    return schemaless_reader(BytesIO(array), BATCH)["records"]
