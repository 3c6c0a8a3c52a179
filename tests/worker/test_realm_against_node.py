"""Each expression gives in a realm what it gives in Node, also after its value has crossed to another."""

import json
import os
import random
import re
import subprocess
import sys
import zoneinfo
from pathlib import Path

import pytest
from worker_channel import Worker

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
SHOW = (HERE / "show.js").read_text()
ORACLE = """
const $ = { caught: (error) => error };
function answer([zone, code]) {
  if (process.env.TZ !== zone) process.env.TZ = zone;
  try { return show(eval(`(${code})`)); } catch (error) { return show(error); }
}
process.stdout.write(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(answer)));
"""
SEED = int(os.environ.get("COATCHECK_SEED", "1"))


@pytest.fixture(scope="module")
def compare(build):
    """Returns the expressions that a realm refused, after checking that it agrees on all others."""
    subprocess.run([sys.executable, ROOT / "scripts" / "install.py", "node"], check=True)
    node = Path(os.environ.get("COATCHECK_DEPS", ROOT / ".deps")) / "node" / "bin" / "node"

    def in_realm(realm, code):
        reply = realm.compute(f"({code})")
        if "changed" in reply:
            reply = realm.compute(f"{{ {SHOW}; return show($(0)) }}", reply.get("value", reply.get("threw")))
        return None if "unsupported" in reply else reply.get("value", reply)

    def compare(expressions, *zones):
        zones = zones or ["UTC"]
        asked = [(zone, code) for zone in zones for code in expressions]
        given, environment = json.dumps(asked).encode(), {"LANG": "en_US.UTF-8"}
        expected = subprocess.check_output([node, "-e", SHOW + ORACLE], input=given, env=environment)
        answers = []
        for zone in zones:
            with Worker(build, zone=zone) as realm:
                answers += [in_realm(realm, code) for code in expressions]
        rows = list(zip(asked, json.loads(expected), answers, strict=True))
        wrong = [
            f"{case}\n  Node:  {want}\n  realm: {got}" for case, want, got in rows if got not in (want, None)
        ]
        assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[:20])
        return [code for (_, code), _, got in rows if got is None]

    return compare


def cases(name):
    lines = (HERE / "expressions" / f"{name}.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def texts(generator, pieces, most, count):
    return ["".join(generator.choices(pieces, k=generator.randint(1, most))) for _ in range(count)]


@pytest.mark.parametrize("name", ["values", "builtins", "errors", "urls"])
def test_listed_expressions(compare, name):
    assert compare(cases(name)) == []


def test_dates(compare):
    assert compare(cases("dates"), "UTC", "America/New_York", "Europe/Berlin", "Australia/Lord_Howe") == []


def test_a_date_as_text_is_right_or_refused(compare):
    expressions = ["`${new Date(1e12)}`", "new Date(-1e14).toString()", "new Date(0).toTimeString()"]
    assert compare(expressions) == []
    assert compare(expressions, "Europe/Berlin") == expressions
    assert compare(["`${new Date(2026, 0)}`"], "Australia/Lord_Howe") != []


def test_the_name_of_every_listed_time_zone(compare):
    table = (ROOT / "src" / "worker" / "realm" / "zone_names.ts").read_text()
    cities = " ".join(re.findall(r'Time", "(.+)"\],', table)).split()
    zones = {zone.split("/")[-1]: zone for zone in sorted(zoneinfo.available_timezones()) if "/" in zone}
    seasons = "Array.from({length: 22}, (_, half) => `${new Date(2015, half * 6, 15)}`).join()"
    assert len(cities) > 50
    assert compare([seasons], *(zone for city, zone in zones.items() if city in cities)) == []


def test_generated_date_texts(compare):
    generator = random.Random(SEED)
    starts = [
        "",
        "",
        "2026",
        "2026-03",
        "2026-03-08",
        "2026-03-08T",
        "2026-03-08T02:30",
        "3/8/26 ",
        "8 Mar 2026 ",
    ]
    numbers = ["0", "1", "02", "12", "13", "24", "30", "31", "59", "99", "100", "0530", "2026", "10:15"]
    words = ["March", "dec", "Mon", "T", "Z", "GMT", "EST", "pm", "AM", "at", "(x)"]
    pieces = [*numbers, *words, *"      ,/--::.+()"]
    dates = [generator.choice(starts) + text for text in texts(generator, pieces, 6, 3000)]
    assert compare([f"Date.parse({json.dumps(date)})" for date in dates], "America/New_York") == []


def test_generated_collation(compare):
    generator = random.Random(SEED)
    latin = [chr(code) for code in [*range(0x20, 0x7F), *range(0xC0, 0x138), *range(0x141, 0x149)]]
    latin += [*"ŒœŠšŽžșțơưệẫ’‘“”–—…€£\u00a0\u00ad\tªº™ﬁ"]
    close = [*"aAáÁàäÄæÆeEéèoOøØöœsSßdđðlLł'’ \u00a0-0019", "ae", "ss", "oe", "\u0301"]
    options = ["", ", 'en-US'", ", undefined, {numeric: true}"]
    options += [f", 'de', {{sensitivity: '{level}'}}" for level in ("base", "accent", "case")]
    lists = [texts(generator, pieces, 3, 40) for pieces in [latin, close] * 15]
    lists.append(latin)
    sorts = [
        f"{json.dumps(names)}.sort((a, b) => a.localeCompare(b{option}))"
        for names in lists
        for option in options
    ]
    assert compare(sorts) == []


def test_latin_text_against_other_scripts_and_emoji(compare):
    others = [*"ΑωЖяёאبあア你한☀✅🎉👋🚀"]
    pairs = [(start + other, start + latin) for start in ("", "Re: ") for other in others for latin in "0aZþ"]
    assert compare([f"[{a!r}.localeCompare({b!r}), {b!r}.localeCompare({a!r})]" for a, b in pairs]) == []


def test_inexact_functions_differ_from_node_in_the_last_digits_at_most(compare):
    calls = ["Math.sin(x)", "Math.exp(x)", "Math.log(x)", "Math.cbrt(x)", "Math.hypot(x, 3)", "1.05 ** x"]
    table = "Array.from({{length: 200}}, (_, n) => (n + 1) / 7).map(x => ({}).toPrecision(10))"
    assert compare([table.format(call) for call in calls]) == []


def test_careless_comparators(compare):
    generator = random.Random(SEED)
    orders = [
        "a.n - b.n",
        "a.n > b.n ? 1 : -1",
        "a.n < b.n ? 1 : -1",
        "a.n >= b.n ? 1 : -1",
        "a.n > b.n",
        "-1",
        "NaN",
    ]
    sorts = []
    for size in [0, 1, 2, 3, 7, 31, 63, 64, 65, 300]:
        rows = f"{[generator.randint(0, 9) for _ in range(size)]}.map((n, i) => ({{n, i}}))"
        partial = ["(a.n || NaN) - b.n"] if size < 64 else []
        sorts += [f"{rows}.sort((a, b) => {order}).map(row => row.i).join()" for order in orders + partial]
    assert compare(sorts) == []


def test_generated_faults_in_json(compare):
    pieces = [
        *'{}[],:"\\ \n\r-01.eEux你',
        '"a"',
        '{"a":',
        "[1,2,3,4,5,6,",
        "true",
        "nul",
        "\\u12",
        "some long prose",
    ]
    sources = texts(random.Random(SEED), pieces, 6, 2000)
    assert compare([f"JSON.parse({json.dumps(source)})" for source in sources]) == []


def test_generated_queries(compare):
    pieces = [*"a=&+?% é~*'👋", "%20", "%C3", "%A9", "%E2%82", "%ac", "%F0%9F", "%ED%A0", "%zz", "%2B"]
    queries = texts(random.Random(SEED), pieces, 6, 300)
    assert (
        compare(
            [f"new URL('https://docs.example/?' + {json.dumps(query)}).searchParams" for query in queries]
        )
        == []
    )
