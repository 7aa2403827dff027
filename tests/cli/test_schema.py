"""An editor's verdict on a recipe, from recipe.schema.json, is xlabuild's own."""

import copy
import json
import random
import re

import jsonschema
import pytest

from support.tools import ROOT

SCHEMA = json.loads((ROOT / "src/recipe/recipe.schema.json").read_text())
RECIPES = sorted(path.stem for path in ROOT.glob("builds/*.json"))
# These bind nothing.
ANNOTATIONS = {"$schema", "definitions", "description", "title"}
VALUES = [None, True, 0, 1, 2.5, "", "x", "-x", "1.2", "2G", "a b", "a/b", "../x", "é", "gfx90a", "//a:b", "0" * 64]
VALUES += ["x" * 65, "linux", "aarch64-darwin", "https://127.0.0.1/x", [], ["x"], ["-x"], [1], [{}], {}, {"x": "y"}]


def subschemas(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("definitions", {}).values()]
    for child in inner + [schema.get(key) for key in ("items", "additionalProperties", "propertyNames")]:
        if isinstance(child, dict):
            yield from subschemas(child)


KEYS = sorted({key for schema in subschemas(SCHEMA) for key in schema.get("properties", {})} - {"extends"})


def test_the_schema_is_valid():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_the_schema_says_nothing_that_the_validator_ignores():
    read = set(re.findall(r'json_\w+\(schema, "([$\w]+)"', (ROOT / "src/recipe/schema.c").read_text()))
    for schema in subschemas(SCHEMA):
        assert set(schema) <= read | ANNOTATIONS
        assert schema.get("format", "file") == "file"
        assert isinstance(schema.get("items", {}), dict) and isinstance(schema.get("propertyNames", {}), dict)
        assert all(isinstance(child, dict) for child in schema.get("properties", {}).values())
        if "$ref" in schema:
            assert set(schema) - ANNOTATIONS == {"$ref"}
            assert "$ref" not in SCHEMA["definitions"][schema["$ref"].removeprefix("#/definitions/")]
        # An editor's regular expressions and POSIX's agree only without escapes, classes and lazy repeats.
        assert not re.search(r"\\|\[:[a-z]+:\]|\(\?|[*+?}]\?", schema.get("pattern", ""))
        # To the validator, a whole number is not a "number".
        assert "number" not in schema.get("type", [])


def places(value):
    """Every container with each of its keys."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys:
        if key != "extends":
            yield value, key
            yield from places(value[key])


def edited(text, chance):
    at = chance.randint(0, len(text))
    return text[:at] + chance.choice(["", *"aZ0.-_/: {"]) + text[at + chance.randint(0, 1) :]


def mutate(recipe, chance):
    recipe = copy.deepcopy(recipe)
    everywhere = list(places(recipe))
    container, key = chance.choice(everywhere)
    other, other_key = chance.choice(everywhere)
    value = copy.deepcopy(chance.choice([chance.choice(VALUES), other[other_key]]))
    kind = chance.choice(["replace", "remove", "edit", "rename", "add"])
    if kind == "remove":
        del container[key]
    elif kind == "edit" and isinstance(container[key], str):
        container[key] = edited(container[key], chance)
    elif kind == "rename" and isinstance(key, str):
        container[edited(key, chance)] = container.pop(key)
    elif kind == "add" and isinstance(key, str):
        container[chance.choice(KEYS)] = value
    else:
        container[key] = value
    return recipe


@pytest.fixture
def builds(tmp_path):
    """A folder from which the built-in recipes' relative paths lead to their files."""
    for name in ("dockerfiles", "extension", "patches"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "builds").mkdir()
    for path in (ROOT / "builds").iterdir():
        (tmp_path / "builds" / path.name).symlink_to(path)
    return tmp_path / "builds"


@pytest.mark.parametrize("mutations", [40, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", RECIPES)
def test_both_give_the_same_verdict(xlabuild, builds, name, mutations):
    formats = jsonschema.FormatChecker([])
    formats.checks("file")(lambda path: not isinstance(path, str) or (builds / path).exists())
    editor = jsonschema.Draft7Validator(SCHEMA, format_checker=formats)
    # The schema judges one file, so another supplies what a whole recipe must have.
    whole = {"name": "a", "version": "1", "archive": "a", "source": {"git": "a"}, "targets": {"cpu": {}}}
    (builds / "whole.json").write_text(json.dumps({"format": 1, "extends": "./mutant.json", **whole}))

    def verdict(recipe):
        (builds / "mutant.json").write_text(json.dumps(recipe))
        done = xlabuild("info", "version", "--recipe", builds / "whole.json", status=None)
        complaints = [error.message for error in editor.iter_errors(recipe)]
        assert done.returncode == (2 if complaints else 0), (complaints, done.stderr)
        return not complaints

    original = json.loads((builds / f"{name}.json").read_text())
    assert verdict(original)
    chance = random.Random(name)
    accepted = sum(verdict(mutate(original, chance)) for _ in range(mutations))
    assert 0.1 < accepted / mutations < 0.9
