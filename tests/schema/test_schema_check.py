"""The schema check against the JSON-Schema-Test-Suite, Ajv, and Python's decimals and patterns."""

import fcntl
import json
import os
import random
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from worker.worker_channel import Worker

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
DEPS = Path(os.environ.get("COATCHECK_DEPS", ROOT / ".deps"))
SEED = int(os.environ.get("COATCHECK_SEED", "1"))
MATCH = "$(0).map(([pattern, text]) => [pattern, text, new RegExp(pattern, 'u').test(text)])"


def install(name):
    subprocess.run([sys.executable, ROOT / "scripts" / "install.py", name], check=True)
    return DEPS / name


@pytest.fixture(scope="module")
def check(build):
    """Gives `fits` and `unchecked` for a schema and a value. Patterns run in a real realm."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([build / "bin" / "schema_driver"], **pipes) as driver, Worker(build) as realm:

        def check(schema, value=None):
            matches = []
            while True:
                print(
                    json.dumps({"schema": schema, "value": value, "matches": matches}),
                    file=driver.stdin,
                    flush=True,
                )
                reply = json.loads(driver.stdout.readline())
                if not reply["wanted"]:
                    return reply
                answers = realm.compute(MATCH, reply["wanted"])
                assert "value" in answers, answers
                matches += answers["value"]

        yield check


def test_the_required_cases_of_2020_12(check):
    """A verdict is wrong only where the schema needs another document."""
    folder = install("schema-suite") / "jsonschema/json/tests/draft2020-12"
    right, wrong = 0, []
    for file in sorted(folder.glob("*.json")):
        for group in json.loads(file.read_text()):
            for case in group["tests"]:
                reply = check(group["schema"], case["data"])
                if reply["fits"] == case["valid"]:
                    right += 1
                else:
                    wrong.append((file.stem, group["description"], reply["fits"], reply["unchecked"]))
    assert [row for row in wrong if not {"$ref", "$schema"} & set(row[3])] == []
    assert (right, len(wrong)) == (1231, 26)


def random_value(generator, depth=2):
    kind = generator.randrange(4 if depth else 2)
    size = generator.randrange(4)
    if kind == 2:
        return [random_value(generator, depth - 1) for _ in range(size)]
    if kind == 3:
        return {key: random_value(generator, depth - 1) for key in generator.sample(["a", "b", "ab"], size)}
    return generator.choice([None, True, False, 0, 1, 1.0, 2, 2.5, -3, "", "a", "ab", "é👋"])


def random_schema(generator, depth, references):
    """Ajv keeps loose books for `unevaluated…` and `contains`, so those are left to the suite."""
    pick = generator.choice

    def inner():
        return (
            random_schema(generator, depth - 1, references)
            if generator.random() < 0.9
            else pick([True, False])
        )

    types = ["null", "boolean", "integer", "number", "string", "array", "object"]
    makers = {
        "type": lambda: pick([pick(types), generator.sample(types, 4)]),
        "enum": lambda: [random_value(generator, 1) for _ in range(6)],
        "multipleOf": lambda: pick([0.5, 2]),
        "pattern": lambda: pick(["^a", "b$", "^.{2}$"]),
        "uniqueItems": lambda: True,
        "required": lambda: [pick("ab")],
        "dependentRequired": lambda: {"a": ["b"]},
    }
    bounds = "minimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties"
    makers |= dict.fromkeys(bounds.split(), lambda: generator.randrange(3))
    if references:
        makers["$ref"] = lambda: pick(references)
    if depth:
        makers |= dict.fromkeys(
            ["not", "if", "then", "else", "items", "additionalProperties", "propertyNames"], inner
        )
        makers |= dict.fromkeys(["allOf", "anyOf", "oneOf", "prefixItems"], lambda: [inner(), inner()])
        makers |= dict.fromkeys(
            ["properties", "patternProperties", "dependentSchemas"], lambda: {pick("ab"): inner()}
        )
    return {name: makers[name]() for name in generator.sample(sorted(makers), generator.randint(1, 4))}


def test_generated_schemas_against_ajv(check):
    node = install("node") / "bin"
    with (DEPS / "ajv.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stamp = HERE / "node_modules/.package-lock.json"
        if not stamp.exists() or stamp.stat().st_mtime < (HERE / "package-lock.json").stat().st_mtime:
            environment = os.environ | {"PATH": f"{node}:{os.environ['PATH']}"}
            command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(command, cwd=HERE, env=environment, check=True)

    generator = random.Random(SEED)
    jobs = []
    for number in range(300):
        address = f"https://schemas.example/{number}"
        first, second, third = (random_schema(generator, 1, []) for _ in range(3))
        definitions = {"a/b c": first, "b": second | {"$anchor": "named"}, "c": third | {"$id": "other.json"}}
        references = ["#/$defs/a~1b%20c", "#named", "other.json", f"{address}/root.json#/$defs/b"]
        schema = random_schema(generator, 2, references) | {
            "$id": f"{address}/root.json",
            "$defs": definitions,
        }
        if number % 2:
            schema["$ref"] = generator.choice(references)
        jobs.append((schema, [random_value(generator) for _ in range(12)]))
    expected = json.loads(
        subprocess.check_output([node / "node", HERE / "ajv.mjs"], input=json.dumps(jobs).encode())
    )
    for (schema, values), verdicts in zip(jobs, expected, strict=True):
        for value, verdict in zip(values, verdicts, strict=True):
            assert check(schema, value)["fits"] == verdict, json.dumps([schema, value])
    assert 900 < sum(map(sum, expected)) < 2700


def test_multiples_are_exact_in_decimal(check):
    generator = random.Random(SEED)
    pairs = [("1000000.19", "0.01"), ("1000000.191", "0.01"), ("1e-12", "1"), ("0.3", "0.1"), ("1e20", "3")]
    for _ in range(500):
        unit = Decimal(generator.choice(["0.01", "0.05", "0.125", "3", "20", "0.0007"]))
        pairs.append((unit * generator.randint(-(10**9), 10**9) / generator.choice([1, 1, 2, 10]), unit))
    for number, unit in pairs:
        assert check({"multipleOf": float(unit)}, float(number))["fits"] == (
            Decimal(number) % Decimal(unit) == 0
        )


def test_equal_items_are_found_however_they_are_written(check):
    assert not check({"uniqueItems": True}, [{"a": [1, -0.0], "b": 2}, {"b": 2.0, "a": [1.0, 0]}])["fits"]
    assert check({"uniqueItems": True}, [0, False, "0", [0], [False], None])["fits"]


def test_older_spellings(check):
    assert not check({"minimum": 0, "exclusiveMinimum": True}, 0)["fits"]
    assert not check({"dependencies": {"a": ["b"]}}, {"a": 1})["fits"]
    assert not check({"dependencies": {"a": {"required": ["b"]}}}, {"a": 1})["fits"]
    assert not check({"items": [{}], "additionalItems": False}, [1, 2])["fits"]
    assert not check({"$ref": "#n", "definitions": {"n": {"$id": "#n", "type": "number"}}}, "a")["fits"]


TEXTS = [
    "José",
    "Jose",
    "JOSÉ",
    "ab-12",
    "ab-ab",
    "AB",
    "Ab",
    "aB",
    "a b",
    "a_b",
    "a\nb",
    "]",
    "a{",
    "1",
    "",
    "你好",
    "#",
]


@pytest.mark.parametrize(
    "pattern",
    [
        r"^(?P<k>[a-z]+)-(?P=k)$",
        r"(?i)^ab$|^josé$",
        r"^(?i:a)b$",
        r"\A[A-Za-z]+\Z",
        r"(?m)\Ab|^a$",
        r"(?s)^a.b$",
        r"^\w+$",
        r"(?a)^\w+$",
        r"^[\w\-]+$",
        r"^[^\W\d_]+$",
        r"^[\W\d]$",
        r"é\b",
        r"^a\ b$|^a\_b$|^\#$",
        r"^[]]$|^a{$",
        r"^[a-z]{,2}$",
        r"^(?>[a-z]+)-\d++(?#count)$",
        "(?x) ^ [a-z]+  # letters\n - \\d{2} $",
        r"^\U00004f60",
    ],
)
def test_patterns_as_python_reads_them(check, pattern):
    expected = [text for text in TEXTS if re.search(pattern, text)]
    assert expected
    assert [text for text in TEXTS if check({"pattern": pattern}, text)["fits"]] == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"^a(?i)b\z|^jose\z", ["Jose", "aB"]),
        (r"^\p{Han}+$|^\p{Lu}\pL$", ["AB", "Ab", "你好"]),
        (r"^[[:upper:]]+$", ["AB"]),
        (r"\x{e9}", ["José"]),
        (r"^[\d-.]$", ["1"]),
        (r"^(?<k>a)[^]b$", ["a b", "a_b", "a\nb"]),
        (r"^(?!a)(?=.*\u00c9)", ["JOSÉ"]),
    ],
)
def test_patterns_of_rust_and_javascript(check, pattern, expected):
    assert [text for text in TEXTS if check({"pattern": pattern}, text)["fits"]] == expected


def test_what_is_not_checked_is_named(check):
    known = {
        "title": "T",
        "format": "uri",
        "x-order": 1,
        "default": {"odd": 1},
        "$ref": "#/$defs/a",
        "$defs": {"a": {}},
    }
    assert check(known | {"properties": {"odd": {"const": {"odd": 1}}}})["unchecked"] == []
    odd = {
        "items": {"$ref": "https://schemas.example/a"},
        "anyOf": [{"maxlength": 3}, {"$recursiveRef": "#"}],
    }
    assert check(odd)["unchecked"] == ["$recursiveRef", "$ref", "maxlength"]
    assert check({"$ref": "#/components/a", "components": {"a": {"odd": 1}}})["unchecked"] == [
        "components",
        "odd",
    ]
