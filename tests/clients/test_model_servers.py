"""The model clients, against servers that differ and fail as real ones do."""

import email.utils
import itertools
import shutil
import ssl
import subprocess
import time

import pytest
from clients.loopback import Reply, completion, fenced, in_turn
from clients.project import eventually

KEY = "sk-test-0123456789"
PLAN, DECOY = fenced("return 42;"), fenced("return 13;")
ASK_TWICE = (
    'return [extract("one", "how many?", {type: "number"}), extract("two", "how many?", {type: "number"})];'
)
FOUND = '{"found": true, "answer": 7}'


def message(*blocks, stop="end_turn"):
    return Reply({"type": "message", "role": "assistant", "content": list(blocks), "stop_reason": stop})


def error(text, status=400, **headers):
    return Reply({"error": {"message": text}}, status, {k.replace("_", "-"): v for k, v in headers.items()})


def failure_of(project):
    outcome = project.run()
    assert outcome.status == "MODEL_FAILED" and outcome.text.isprintable(), outcome
    return outcome.text


def test_openai_gets_the_prompt_the_key_and_the_parameters(project):
    project.env["KEY"] = KEY + "\r\n"
    settings = {"key_env": "KEY", "instructions": "Be brief.", "parameters": {"temperature": 0}}
    server = project.model(in_turn(completion(PLAN)), **settings)
    assert project.run(sentence="Grüße").answer == 42
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert set(request.json) == {"model", "messages", "max_tokens", "temperature"}
    system, user = request.json["messages"]
    assert system["role"] == "system" and "Be brief." in system["content"] and "Grüße" in user["content"]


@pytest.mark.parametrize("base", ["", "/", "/v1", "/v1/"])
def test_anthropic_gets_its_own_form_and_its_thinking_is_skipped(project, base):
    project.env["KEY"] = KEY
    blocks = [
        {"type": "thinking", "thinking": DECOY, "text": DECOY},
        {"type": "redacted_thinking", "data": "x"},
    ]
    server = project.serve(
        in_turn(message(*blocks, *({"type": "text", "text": t} for t in (PLAN[:9], PLAN[9:]))))
    )
    project.add("planner", api="anthropic", base_url=server.url + base, model="mock", key_env="KEY")
    assert project.run().answer == 42
    (request,) = server.requests
    assert (request.path, request.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert request.headers["anthropic-version"] == "2023-06-01" and "Authorization" not in request.headers
    assert set(request.json) == {"model", "system", "messages", "max_tokens"}
    assert [turn["role"] for turn in request.json["messages"]] == ["user"]


@pytest.mark.parametrize(
    "reply",
    [
        completion(PLAN, reasoning_content=DECOY, reasoning=DECOY),
        completion(f"<think>{DECOY}</think>{PLAN}"),
        completion([{"type": "thinking", "text": DECOY}, {"type": "text", "text": PLAN}]),
    ],
)
def test_code_inside_thinking_is_not_the_plan(project, reply):
    project.model(in_turn(reply))
    assert project.run().answer == 42


@pytest.mark.parametrize(
    ("api", "reply", "cause"),
    [
        ("openai", completion(PLAN, "length"), "cut off at the token limit"),
        ("openai", completion(PLAN, "content_filter"), "content_filter"),
        ("openai", completion(PLAN, "abort"), "early (abort)"),
        ("openai", completion(PLAN, "insufficient_system_resource"), "early (insufficient"),
        ("openai", error("Could not finish: max_tokens or model output limit was reached."), "cut off"),
        ("openai", Reply({"error": {"message": "pay", "code": "insufficient_quota"}}, 429), "429: pay"),
        ("openai", error("for good", 500, X_Should_Retry="false"), "500: for good"),
        ("anthropic", message({"type": "text", "text": PLAN}, stop="schema_enforcement_failed"), "early"),
        ("openai", completion(None, refusal="I won't"), "refused"),
        ("openai", completion(None, reasoning_content=PLAN), "holds no text"),
        ("openai", Reply({"choices": []}), "no choices"),
        ("openai", Reply({"choices": [7]}), "holds no text"),
        ("openai", Reply([]), "no choices"),
        ("openai", Reply(b""), "empty"),
        ("openai", Reply(b"Oops\n\x1b[2J\xff"), "not JSON: Oops\\n\\u{1b}"),
        ("openai", Reply(b"[" * 100_000), "not JSON"),
        ("openai", Reply(b"{}", headers={"Content-Length": 99, "Connection": "close"}), "97 bytes"),
        ("openai", Reply(itertools.repeat(b" " * 65536)), "larger than 16 MiB"),
        ("openai", error("over quota", 200), "over quota"),
        ("openai", error("no such model", 404), "api and model): no such model"),
        (
            "anthropic",
            message({"type": "text", "text": PLAN}, stop="max_tokens"),
            "cut off at the token limit",
        ),
        ("anthropic", message(stop="model_context_window_exceeded"), "cut off"),
        ("anthropic", message(stop="refusal"), "refused"),
        ("anthropic", message({"type": "thinking", "thinking": PLAN}), "holds no text"),
        ("anthropic", completion(PLAN), "no content"),
    ],
)
def test_a_bad_reply_gives_one_line_with_the_cause(project, api, reply, cause):
    server = project.model(in_turn(reply), api=api)
    assert cause in failure_of(project)
    assert len(server.requests) == 1


@pytest.mark.parametrize("says_why", [True, False])
@pytest.mark.parametrize("limits", [{"max_tokens"}, {"max_completion_tokens"}, set()])
@pytest.mark.parametrize("formats", [{"json_schema"}, {"json_object"}, set()])
def test_each_kind_of_server_works_and_is_learned_once(project, says_why, limits, formats):
    def respond(request):
        sent = {"max_tokens", "max_completion_tokens"} & set(request.json)
        assert len(sent) < 2
        if sent - limits:
            return error(f"Unsupported parameter: {sent}" if says_why else "bad request")
        if "response_format" in request.json and request.json["response_format"]["type"] not in formats:
            return error("This response_format is unavailable" if says_why else "bad request", 422)
        answered.append(request)
        return completion(FOUND)

    answered = []
    server = project.model(respond, concurrency=1)
    assert project.answer(ASK_TWICE) == [7, 7]
    assert server.requests[-2:] == answered
    if says_why:
        last = answered[-1].json
        assert limits <= set(last) and bool(formats) == ("response_format" in last)


def test_an_answer_is_checked_here_whatever_the_server_promised(project):
    project.add("limits", attempts=1)
    project.model(in_turn(completion('{"found": true, "answer": "seven"}')))
    assert project.run(ASK_TWICE).status == "READER_NO_ANSWER"


def test_a_refusal_of_another_kind_is_reported(project):
    server = project.model(in_turn(error("the moon is full")))
    assert "HTTP 400: the moon is full" in failure_of(project)
    assert len(server.requests) == 2


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_busy_server_is_asked_again(project, api):
    good = completion(PLAN) if api == "openai" else message({"type": "text", "text": PLAN})
    busy = [error("busy", status) for status in (429, 500, 503, 529)]
    project.model(in_turn(*busy, good), api=api, max_wait=0.01)
    assert project.run().answer == 42


@pytest.mark.parametrize("reply", [error("conflict", 409), error("soon", 403, X_Should_Retry="true")])
def test_a_fault_that_the_makers_libraries_retry_is_retried(project, reply):
    project.model(in_turn(reply, completion(PLAN)), max_wait=0.01)
    assert project.run().answer == 42


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(project, as_date):
    def respond(_):
        wait = email.utils.formatdate(time.time() + 3, usegmt=True) if as_date else 2
        return error("busy", 429, Retry_After=wait) if len(server.requests) == 1 else completion(PLAN)

    server = project.model(respond)
    assert project.run().answer == 42
    assert server.requests[1].time - server.requests[0].time >= 1.9


def test_too_long_a_wait_fails_at_once_and_says_so(project):
    server = project.model(in_turn(error("slow down", 429, Retry_After=3600)))
    assert "asks to wait 3600 s" in failure_of(project)
    assert len(server.requests) == 1


def test_retries_come_to_an_end(project):
    project.model(in_turn(error("down", 502)), max_wait=0.01)
    assert "HTTP 502 after 5 tries: down" in failure_of(project)


@pytest.mark.parametrize(
    "respond", [lambda r: r.never_answer(), in_turn(error("busy", 429, Retry_After=3600))]
)
def test_a_stop_ends_a_request_or_a_wait(project, respond):
    server = project.model(respond, max_wait=7200)
    process = project.start()
    eventually(lambda: server.requests)
    assert project.stop(process).status == "STOPPED"


def test_a_silent_server_times_out(project):
    project.model(lambda request: request.never_answer(), timeout=0.2)
    assert "no reply in 0.2 s" in failure_of(project)


def test_a_server_that_wants_a_key_says_that_none_is_configured(project):
    project.model(in_turn(error("who are you?", 401)))
    assert "HTTP 401 (no key is configured): who are you?" in failure_of(project)


def test_a_dead_server_is_named(project, dead_url):
    project.add("planner", base_url=dead_url, model="mock")
    text = failure_of(project)
    assert "connect to 127.0.0.1" in text and dead_url.rsplit(":")[-1] in text


@pytest.mark.parametrize(("value", "cause"), [("", "KEY is not set"), (f"{KEY}\nX: y", "line break")])
def test_a_missing_or_broken_key_is_refused_before_any_request(project, value, cause):
    project.env["KEY"] = value
    server = project.model(in_turn(completion(PLAN)), key_env="KEY")
    refusal = project.refusal("run", "Do it")
    assert cause in refusal and KEY not in refusal and not server.requests


@pytest.mark.parametrize("padding", [0, 575, 585])
def test_a_key_that_the_server_echoes_is_hidden(project, padding):
    project.env["KEY"] = KEY
    project.model(in_turn(error("x" * padding + f" {KEY}", 401)), key_env="KEY")
    files = [project.folder / name for name in ("state.json", "audit.jsonl")]
    outcome = project.run(options=["--state", files[0], "--audit", files[1]])
    assert "HTTP 401" in outcome.text
    assert KEY[:5] not in outcome.stdout + outcome.stderr + "".join(
        f.read_text() for f in files if f.exists()
    )


def test_a_model_takes_more_headers_and_keeps_their_values_out_of_errors(project):
    project.env["KEY"] = KEY
    server = project.serve(in_turn(error(f"bad {KEY}", 401)))
    keys = {"headers": {"X-Team": "a"}, "headers_from": {"api-key": "KEY"}}
    project.add("planner", base_url=f"{server.url}/deployments/d?api-version=1", model="m", **keys)
    assert "HTTP 401: bad [hidden]" in failure_of(project)
    (request,) = server.requests
    assert request.path == "/deployments/d/chat/completions?api-version=1"
    assert (request.headers["X-Team"], request.headers["api-key"]) == ("a", KEY)


def test_a_redirect_is_not_followed(project):
    elsewhere = project.serve(in_turn(completion(PLAN)))
    project.model(in_turn(Reply(status=307, headers={"Location": elsewhere.url})))
    assert "redirects are not followed" in failure_of(project)
    assert not elsewhere.requests


def test_a_model_on_this_machine_is_not_reached_through_a_proxy(project):
    proxy = project.serve(in_turn(completion(DECOY)))
    project.env |= {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}
    project.model(in_turn(completion(PLAN)))
    assert project.run().answer == 42


def test_the_reader_shares_the_planners_key_only_on_the_planners_server(project):
    project.env["KEY"] = KEY
    planner = project.model(in_turn(completion(FOUND)), key_env="KEY")
    before = project.config.read_text()
    project.add("reader", model="small")
    project.answer(ASK_TWICE)
    assert (
        planner.requests[0].json["model"] == "small" and KEY in planner.requests[0].headers["Authorization"]
    )

    project.config.write_text(before)
    reader = project.model(in_turn(completion(FOUND)), role="reader")
    project.answer(ASK_TWICE)
    assert "Authorization" not in reader.requests[0].headers


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_must_be_one_that_the_machine_trusts(project):
    certificate, key = project.folder / "certificate.pem", project.folder / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-out", certificate, "-keyout", key], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = project.serve(in_turn(completion(PLAN)), tls)
    project.add("planner", base_url=server.url, model="mock")
    project.env["SSL_CERT_FILE"] = ""
    assert "self-signed certificate" in failure_of(project)
    project.env["SSL_CERT_FILE"] = str(certificate)
    assert project.run().answer == 42
