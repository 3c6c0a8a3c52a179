"""Each limit ends a computation, whatever the code does about it. Workers cap their own memory."""

import time

import pytest
from worker_channel import Worker

MEGABYTE = 1 << 20


def stubborn(statements):
    return f"{{ try {{ {statements} }} catch {{}} finally {{ return 'survived' }} }}"


def sanitized(build):
    return "-fsanitize" in (build / "CMakeCache.txt").read_text()


@pytest.mark.parametrize(
    "code",
    [
        "for (;;) {}",
        "for (;;) try { for (;;) {} } catch {}",
        "/^(a+)+$/.test('a'.repeat(60) + '!')",
        "Array.prototype.indexOf.call({length: 2 ** 53 - 1}, 1)",
        "'a'.repeat(4e6).indexOf('a'.repeat(2e6) + 'b')",
    ],
)
def test_time(build, code):
    if sanitized(build) and "indexOf" in code:
        pytest.skip("ThreadSanitizer delivers no signal inside the engine's own loops")
    with Worker(build, ms=200) as realm:
        assert realm.compute(stubborn(code)) == {"limit": "time"}


@pytest.mark.parametrize(
    "code",
    [
        "for (const all = []; ; ) all.push({})",
        "for (let list; ; ) list = [list]",
        "for (const all = []; ; ) all.push('x'.repeat(1e5))",
        "'x'.repeat(1e9)",
        "new ArrayBuffer(1e9)",
        "/(?:a|b)*c/.test('a'.repeat(8e6))",
    ],
)
def test_memory(build, code):
    with Worker(build, memory=16 * MEGABYTE) as realm:
        assert realm.compute(stubborn(code)) == {"limit": "memory"}


def test_a_string_past_the_engines_longest_is_the_memory_limit(build):
    with Worker(build) as realm:
        assert realm.compute("{ for (let s = 'x'; ; ) s += s }") == {"limit": "memory"}


@pytest.mark.parametrize(
    "code",
    [
        "(function down() { down() })()",
        "const a = {toString: () => `${a}`}; `${a}`",
        "JSON.parse('['.repeat(2e6))",
        "eval('('.repeat(2e6))",
        "new RegExp('(?:'.repeat(2e6))",
        "let a = []; for (let i = 0; i < 1e6; i++) a = [a]; a.flat(Infinity)",
    ],
)
def test_stack(build, code):
    with Worker(build) as realm:
        assert realm.compute(stubborn(code)) == {"limit": "depth"}


def test_the_depth_of_a_result(build):
    nest = "{ let a = 1; for (let i = 0; i < $(0); i++) a = [a]; return a }"
    with Worker(build) as realm:
        assert "value" in realm.compute(nest, 400)
        assert realm.compute(nest, 500) == {"limit": "depth"}
        assert realm.compute(nest, 100_000) == {"limit": "depth"}


def test_below_the_limits_work_is_done(build):
    with Worker(build, memory=16 * MEGABYTE) as realm:
        assert realm.compute("(function down(n) { return n && 1 + down(n - 1) })(12500)")["value"] == 12500
        garbage = "{ for (let i = 0; i < 3e5; i++) { const a = [i]; a.push(a) } return 1 }"
        assert realm.compute(garbage)["value"] == 1
        for name in "abcd":
            hoard = f"(globalThis.{name} = 'x'.repeat(9e6)).length"
            assert realm.compute(hoard)["value"] == 9e6


def test_a_shared_part_is_written_once(build):
    with Worker(build, memory=16 * MEGABYTE) as realm:
        assert "value" in realm.compute("{ let a = []; for (let i = 0; i < 100; i++) a = [a, a]; return a }")


def test_an_idle_worker_gives_its_memory_back(build):
    if sanitized(build):
        pytest.skip("a sanitizer's memory is not the worker's")
    with Worker(build) as realm:
        assert realm.compute("Array.from({length: 2e5}, (_, n) => ({n})).length")["value"] == 2e5
        assert realm.kilobytes("VmHWM") > 10_000
        deadline = time.monotonic() + 60
        while realm.kilobytes("RssAnon") > 2000:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_message_may_ask_for_less_time(build):
    with Worker(build, ms=600_000) as realm:
        realm.limits["ms"] = 50
        assert realm.compute("{ while (true); }") == {"limit": "time"}
