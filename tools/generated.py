"""Write the report's JSON Schema from its models: `python tools/schema.py`."""

import json
from pathlib import Path

import msgspec

from bareme.model.report import Report

SCHEMA = Path(__file__).parents[1] / "docs" / "report.schema.json"


def schema_text() -> str:
    schema = msgspec.json.schema(Report)
    for model in schema["$defs"].values():
        if "description" in model:  # Python 3.13 dedents docstrings; earlier versions do not
            model["description"] = " ".join(model["description"].split())
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    SCHEMA.write_text(schema_text(), encoding="utf-8", newline="\n")
