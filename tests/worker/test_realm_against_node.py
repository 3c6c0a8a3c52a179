"""Each expression gives in a realm what it gives in Node, also after its value has crossed to another."""

import json
import os
import random
import re
import subprocess
import sys
import zoneinfo
from datetime import UTC, datetime, timedelta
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


def test_the_usual_english_formats(compare):
    assert compare(cases("locales"), "UTC", "America/New_York", "Europe/London") == []


def test_what_node_rejects_or_english_lacks_is_refused(compare):
    expressions = [
        "(1).toLocaleString('de-DE')",
        "(1).toLocaleString('en_US')",
        "(1).toLocaleString('en', null)",
        "(1).toLocaleString('en', {style: 'currency'})",
        "(1).toLocaleString('en', {style: 'unit', unit: 'meter'})",
        "(1).toLocaleString('en', {minimumFractionDigits: 3, maximumFractionDigits: 2})",
        "new Date(0).toLocaleDateString('en', {timeStyle: 'short'})",
        "new Date(0).toLocaleString('en', {dateStyle: 'short', hour: 'numeric'})",
        "new Date(0).toLocaleString('en', {timeZone: 'America/New_York'})",
        "new Date(1e12 * 2).toLocaleString('en', {timeZone: 'Europe/New_York'})",
        "new Date(1e12 * 2).toLocaleString('en', {timeZone: 'Africa/Casablanca'})",
    ]
    assert compare(expressions) == expressions


LOCALES = ["en", "en-US", "en-GB", "en-GB", "en-CA", "en-AU", "en-IN"]


def locale_calls(values, methods, choices, count):
    """Calls with random options. `choices` gives each option's chance, and its values."""
    generator = random.Random(SEED)
    pick = generator.choice
    for _ in range(count):
        options = {
            name: pick(among) for name, (chance, among) in choices.items() if generator.random() < chance
        }
        yield f"({pick(values)}).{pick(methods)}({pick(LOCALES)!r}, {json.dumps(options)})"


def test_generated_number_formats(compare):
    generator = random.Random(SEED)
    values = [
        "0",
        "-0",
        "NaN",
        "-Infinity",
        "1.005",
        "-0.0004",
        "999.9995",
        "999999",
        "-999500",
        "2.5",
        "0.5",
    ]
    values += ["1e21", "1.5e-7", "4.5e15", "-5n", "123456789012345678901234n"]
    values += [f"{generator.randint(-9999, 99999)}e{generator.randint(-8, 9)}" for _ in range(30)]
    choices = {
        "style": (0.7, ["currency", "currency", "percent", "decimal"]),
        "currency": (0.95, ["USD", "eur", "GBP", "JPY", "CHF", "KWD"]),
        "currencyDisplay": (0.2, ["code", "symbol", "narrowSymbol"]),
        "currencySign": (0.1, ["accounting"]),
        "notation": (0.3, ["compact"]),
        "compactDisplay": (0.3, ["long"]),
        "minimumFractionDigits": (0.3, [0, 1, 2]),
        "maximumFractionDigits": (0.4, [0, 1, 2, 20]),
        "minimumSignificantDigits": (0.1, [1, 3]),
        "maximumSignificantDigits": (0.15, [1, 3, 21]),
        "minimumIntegerDigits": (0.1, [2, 4, 5]),
        "useGrouping": (0.3, [True, False, "auto", "always", "min2"]),
        "signDisplay": (0.2, ["never", "always", "exceptZero", "negative"]),
        "roundingMode": (0.2, ["ceil", "floor", "expand", "trunc", "halfEven", "halfCeil", "halfTrunc"]),
        "trailingZeroDisplay": (0.1, ["stripIfInteger"]),
    }
    assert len(compare(list(locale_calls(values, ["toLocaleString"], choices, 1500)))) < 300


def test_every_currency(compare):
    table = (ROOT / "src" / "worker" / "realm" / "locale_currency.ts").read_text()
    codes = sorted({*re.findall(r"\b[A-Z]{3}", table), "SEK", "PLN", "ZAR", "TRY", "THB", "DEM"} - {"XXX"})
    each = "{}.map(currency => (-1234.5678).toLocaleString({!r}, {{style: 'currency', currency}})).join()"
    assert compare([each.format(codes, locale) for locale in LOCALES]) == []


def test_generated_date_formats(compare):
    generator = random.Random(SEED)
    values = [f"new Date({generator.randrange(1_420_100_000_000, 1_900_000_000_000)})" for _ in range(40)]
    values += ["new Date(2026, 8, 5)", "new Date(2026, 5, 2, 12)", "new Date(987, 0, 2)", "new Date(-4e12)"]
    digits, names = ["numeric", "2-digit"], ["short", "long", "short", "long", "narrow"]
    common = {"hour12": (0.3, [True, False]), "hourCycle": (0.1, ["h12", "h23"])}
    common["timeZone"] = (0.3, ["UTC", "Asia/Kolkata", "Europe/Paris", "America/Chicago", "-03:30"])
    date = {
        "weekday": (0.4, names),
        "year": (0.6, digits),
        "month": (0.9, digits * 2 + names),
        "day": (0.85, digits),
    }
    time = {"hour": (0.9, digits), "minute": (0.9, digits), "second": (0.4, digits)}
    time |= {"fractionalSecondDigits": (0.05, [1, 3]), "timeZoneName": (0.2, ["short", "long"])}
    styles = dict.fromkeys(["dateStyle", "timeStyle"], (0.7, ["full", "long", "medium", "short"]))
    methods = ["toLocaleString"] * 3 + ["toLocaleDateString", "toLocaleTimeString"]
    kinds = [date, time, date | time, time | {"weekday": (1, names)}, styles]
    calls = [call for kind in kinds for call in locale_calls(values, methods, kind | common, 200)]
    assert len(compare(calls, "America/New_York", "Europe/London")) < 600


def test_every_zone_that_an_option_can_name(compare):
    table = (ROOT / "src" / "worker" / "realm" / "zone_rules.ts").read_text()
    expressions = []
    for year, names in re.findall(r"^\S+ (20\d\d) ([^`\n]+)", table, re.MULTILINE):
        region = ""
        for name in names.split():
            if "/" in name and not name.startswith("Argentina"):
                region, name = name.split("/")
            options = json.dumps({"timeZone": f"{region}/{name}"})
            times = f"Array.from({{length: 60}}, (_, n) => new Date(Date.UTC({year}, 0, 1 + n * 113)))"
            expressions.append(f"{times}.toLocaleString('en-GB', {options})")
    assert len(expressions) > 70
    assert compare(expressions) == []


@pytest.mark.parametrize(
    ("rule", "zone"),
    [
        ("JST-9", "Asia/Tokyo"),
        ("<+0530>-5:30", "Asia/Kolkata"),
        ("<UTC>+3", "Etc/GMT+3"),
        ("AST4ADT", "America/Halifax"),
        ("CET-1CEST,M3.5.0,M10.5.0/3", "Europe/Berlin"),
        ("IST-2IDT,M3.4.4/26,M10.5.0", "Asia/Jerusalem"),
        ("<-02>2<-01>,M3.5.0/-1,M10.5.0/0", "America/Nuuk"),
        ("<+1030>-10:30<+11>-11,M10.1.0,M4.1.0", "Australia/Lord_Howe"),
        ("CET-1CEST,J88,297/3", "Europe/Berlin"),
    ],
)
def test_a_posix_rule_keeps_the_time_of_its_zone(build, rule, zone):
    start, hours = datetime(2026, 1, 1, tzinfo=UTC), range(365 * 24)
    offsets = [(start + timedelta(hours=n)).astimezone(zoneinfo.ZoneInfo(zone)).utcoffset() for n in hours]
    code = "Array.from({length: 365 * 24}, (_, n) => new Date(Date.UTC(2026, 0, 1, n)).getTimezoneOffset())"
    with Worker(build, zone=rule) as realm:
        assert realm.compute(code)["value"] == [-offset.total_seconds() / 60 for offset in offsets]


def test_a_date_as_text_under_a_posix_rule(compare):
    assert compare(["`${new Date(2026, 6)}`", "new Date(2026, 6).toLocaleString()"], "JST-9") == []
