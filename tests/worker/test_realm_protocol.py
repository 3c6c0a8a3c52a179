"""Tags, refs, changes and the choice of realm, as docs/protocol.md states them."""

import pytest
from worker_channel import NOW, Worker

UNDEFINED = {"$": "undefined"}


@pytest.fixture(scope="module")
def realm(build):
    with Worker(build) as worker:
        yield worker


def ref(number):
    return {"$": "ref", "v": number}


def value(result, changed=()):
    return {"value": result, "changed": list(changed)}


def test_values_that_json_lacks_are_tagged(realm):
    numbers = [{"$": "number", "v": name} for name in ("NaN", "-Infinity", "-0")]
    assert realm.compute("[undefined, NaN, -Infinity, -0, 0, {$: 1}]") == value(
        [UNDEFINED, *numbers, 0, {"$": "object", "v": {"$": 1}}]
    )


@pytest.mark.parametrize(
    ("code", "json", "falsy"),
    [
        ("new Date(0)", "1970-01-01T00:00:00.000Z", False),
        ("new Date(NaN)", None, False),
        ("new Map([[1, 2]])", {}, False),
        ("0n", "0", True),
        ("'abc'.match(/b/)", ["b"], False),
        ("Object.freeze({a: [1n], b: undefined})", {"a": ["1"]}, False),
        ("new URL('HTTP://Docs.example')", "http://docs.example/", False),
    ],
)
def test_an_opaque_value_says_what_a_tool_would_get(realm, code, json, falsy):
    result = realm.compute(code)["value"]
    assert (result["json"], result.get("falsy", False)) == (json, falsy)


def test_a_path_is_followed_only_on_use(realm):
    assert realm.compute("$(0)", {"a": ["xy"]}, paths=[["a", 0, "length"]]) == value(2)
    assert realm.compute("1", {}, paths=[["a", "b"]]) == value(1)
    thrown = realm.compute("$(0)", {}, paths=[["a", "b"]])["threw"]
    assert thrown["v"] == {
        "name": "TypeError",
        "message": "Cannot read properties of undefined (reading 'b')",
    }


def test_a_tools_error_is_an_error(realm):
    error = {"$": "Error", "v": {"name": "Error", "message": "no such file"}}
    assert realm.compute("[$(0) instanceof Error, `${$(0)}`, $(0)[$(1)]]", error, "message") == value(
        [True, "Error: no such file", "no such file"]
    )


@pytest.mark.parametrize("tags", [False, True])
def test_unchanged_inputs_come_back_as_refs(realm, tags):
    rows = [{"n": 1, "parts": []}, {"n": 2, "parts": []}]
    assert realm.compute("[$(0).filter(r => r.n > 1), $(1)]", rows, {}, tags=tags) == value(
        [[ref(3)], ref(5)]
    )


def test_numbering_goes_on_through_the_reply(realm):
    escaped = {"$": "object", "v": {"$": []}}
    assert realm.compute("{ const a = {}; return [a, a, $(1).$] }", UNDEFINED, escaped) == value(
        [{}, ref(3), ref(1)]
    )


def test_identity_is_kept_across_inputs(realm):
    assert realm.compute("[$(0).includes($(1)), $(0).indexOf($(1))]", [{}, {}], ref(2)) == value([True, 1])


def test_a_changed_object_and_its_holders_are_written_out_again(realm):
    rows = [{"n": 1}, {"n": 2}]
    assert realm.compute("($(0)[1].n++, $(0))", rows, writes=True) == value(
        [ref(1), {"n": 3}], changed=[2, 0]
    )
    assert realm.compute("$(0)[1].n++", rows, writes=True) == value(2, changed=[2])


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ("({a: 0})", "x.a = -0"),
        ("({a: 1, b: 2})", "delete x.a, x.a = 1"),
        ("({})", "x.a = undefined"),
        ("({})", "Object.freeze(x)"),
        ("({})", "Object.setPrototypeOf(x, null)"),
        ("[1]", "x.extra = 1"),
        ("[undefined]", "delete x[0]"),
        ("[[], []]", "x.reverse()"),
        ("new Date(0)", "x.setDate(2)"),
        ("new Map([[1, {}]])", "x.get(1).a = 1"),
        ("new Set", "x.add(1)"),
        ("/a/g", "x.test('a')"),
        ("new Error('a')", "x.message = 'b'"),
        ("new URL('https://docs.example')", "x.searchParams.set('a', 1)"),
    ],
)
def test_every_kind_of_change_is_reported(realm, before, change):
    given = realm.compute(before)["value"]
    assert realm.compute("$(0)", given, writes=True) == value(ref(0))
    assert 0 in realm.compute(f"{{ const x = $(0); {change}; return x }}", given, writes=True)["changed"]


def test_a_patterns_position_is_a_change_even_where_no_write_was_declared(realm):
    pattern = realm.compute("/a/g")["value"]
    assert realm.compute("$(0).test('a')", pattern) == value(True, changed=[0])
    assert realm.compute("'aa'.replace($(0), 'b')", pattern) == value("bb")


def test_a_change_is_reported_with_a_throw(realm):
    assert realm.compute("{ $(0).push(1); throw 7 }", [], writes=True) == {"threw": 7, "changed": [0]}


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("[() => 1]", "function"),
        ("({get a() { return 1 }})", "function"),
        ("({set a(x) {}})", "function"),
        ("{ const a = []; a.push(new Set([a])); return a }", "cycle"),
        ("new (class A {})", "other"),
        ("new (class A extends Array {})", "other"),
        ("new (class A extends Error {})", "other"),
        ("Object.create({a: 1})", "other"),
        ("Object.create(Map.prototype)", "other"),
        ("[1].values()", "other"),
        ("'a'.matchAll(/a/g)", "other"),
        ("Symbol()", "other"),
        ("({[Symbol()]: 1})", "other"),
        ("Object.defineProperty({}, 'a', {value: 1})", "other"),
        ("Object.defineProperty([1], 0, {writable: false})", "other"),
        ("new Uint8Array(1)", "other"),
        ("new String('a')", "other"),
        ("Math", "other"),
        ("(function () { return arguments })()", "other"),
        ("(async () => 1)()", "other"),
        ("{ let n = 0; (async () => { await 0; n++ })(); return n }", "other"),
        ("{ try { return Intl } catch { return 1 } }", "builtin"),
        ("{ try { return (1e3).toLocaleString('de') } catch { return 1 } }", "builtin"),
        ("[new Date()].toLocaleString('de')", "builtin"),
        ("'I'.toLocaleLowerCase('tr')", "builtin"),
        ("'ä'.localeCompare('z', 'sv')", "builtin"),
        ("'a'.localeCompare('A', 'en', {caseFirst: 'upper'})", "builtin"),
        ("'你'.localeCompare('好')", "builtin"),
        ("(/(a)/.test('a'), RegExp.$1)", "builtin"),
        ("{ try { [].nope() } catch (e) { return $.caught(e).message } }", "builtin"),
    ],
)
def test_what_would_differ_from_node_is_refused(realm, code, reason):
    assert realm.compute(code) == {"unsupported": reason}
    assert realm.compute("1") == value(1)


def test_there_is_nothing_outside_to_reach(realm):
    names = "require, process, fetch, std, os, print, scriptArgs, host"
    assert realm.compute(f"[typeof {names.replace(', ', ', typeof ')}]") == value(["undefined"] * 8)


def test_the_clock_stands_at_the_turns_start(realm):
    assert realm.compute("[Date.now(), +new Date()]") == value([NOW, NOW])
    assert realm.compute("Date.now()", now=5) == value(5)


def test_a_realm_knows_nothing_of_the_one_before(realm):
    assert realm.compute("(globalThis.a = Array.prototype.a = 7)") == value(7)
    assert realm.compute("[globalThis.a ?? 0, Array.prototype.a ?? 0]") == value([0, 0])


def test_random_numbers_follow_the_seed_alone(realm):
    def draws(seed):
        return realm.compute("Array.from({ length: 1000 }, Math.random)", seed=seed * 8)["value"]

    first, other = draws("91c4"), draws("e70b")
    assert draws("91c4") == first
    assert len({*first, *other}) == 2000
    assert all(0 <= draw < 1 for draw in first)
    assert 0.45 < sum(first) / 1000 < 0.55


def excerpt(kind, count, *known):
    return {"$": "excerpt", "type": kind, "count": count, "v": list(known)}


def test_an_excerpt_comes_back_as_an_edit(realm):
    pieces = [["a"], {"of": 0, "from": 1, "to": 99}, ["z", 1]]
    rows = excerpt("Array", 100, 0, "a", 99, "z")
    assert realm.compute("$(0).concat(1)", rows) == value({"$": "joined", "v": pieces})
    reply = realm.compute(
        "($(0).delete('a'), $(0).set('b', $(0).size))", excerpt("Map", 50, "a", 1), writes=True
    )
    edited = {"$": "edited", "of": 0, "drop": ["a"], "v": ["b", 49]}
    assert reply == value(edited, changed=[0]) | {"guessed": [[0, "b"]]}


def test_code_that_goes_through_an_excerpt_asks_for_all_of_it_and_cannot_catch_that(realm):
    reply = realm.compute("{ try { return Object.keys($(0)) } catch { return [] } }", excerpt("Object", 50))
    assert reply == {"whole": [0]}


@pytest.mark.parametrize("size", [3, 50_000])
def test_a_realm_from_a_preload_knows_nothing_of_the_one_before(realm, size):
    values = {"inputs": [list(range(size))], "tags": False}
    spoil = "[globalThis.mark ?? 0, $(0).length, $(0)[1], $(0).length *= 2, $(0)[1] = globalThis.mark = 7]"
    for _ in range(3):
        assert realm.compute(spoil, ref(0), preload=(f"n{size}", values))["value"][:3] == [0, size, 1]
    assert realm.compute("globalThis.mark ?? 0") == value(0)


def test_a_worker_says_when_it_has_dropped_a_preload(realm):
    for number in range(5):
        realm.compute("1", preload=(f"p{number}", {"inputs": [[number] * 10_000], "tags": False}))
    assert realm.compute("$(0)[0]", ref(0), preload=("p0", None)) == {"lost": True}
