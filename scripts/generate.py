"""Write the generated files that the repository keeps: images/ and the JSON Schemas."""

import json
import shutil
from pathlib import Path

from envgen import catalog, matrix, paths
from envgen.catalog.keys import ComponentKeys
from envgen.image.dockerfile import unlocked
from envgen.matrix.schema import json_schema, shared_schema
from envgen.util.files import write_text

ROOT = Path(__file__).parents[1]


def generated_files() -> dict[str, str]:
    """Give each file's text, by its path in the repository."""
    files = {}
    for path in sorted(paths.BUILTIN_MATRICES.glob("*.yaml")):
        for each in matrix.load(path, platform="linux/amd64", renew=True).environments:
            files[f"images/{path.stem}/{each.name}.Dockerfile"] = unlocked(each)
    schemas = {"envgen": json_schema(catalog.load()), "component": _component_schema()}
    for name, schema in schemas.items():
        files[f"docs/{name}.schema.json"] = json.dumps(schema, indent=2) + "\n"
    return files


def _component_schema() -> dict[str, object]:
    root = ComponentKeys().file().schema()
    keys = root["properties"]
    shared = {name: keys[name] for name in ("repositories", "env", "paths", "files", "setup")}
    shared |= {"packages": keys["packages"], "strings": keys["paths"]["additionalProperties"]}
    shared["condition"] = keys["cases"]["anyOf"][0]["properties"]["when"]
    shared["case"] = keys["cases"]["anyOf"][0]
    conda = keys["providers"]["properties"]["conda"]["properties"]
    shared |= {"versions": conda["versions"], "default": conda["default"]}
    return shared_schema("envgen component", root, shared)


if __name__ == "__main__":
    shutil.rmtree(ROOT / "images")
    for name, text in generated_files().items():
        write_text(ROOT / name, text)
