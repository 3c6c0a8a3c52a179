"""The ready-made contracts, each against the real server from its makers."""

import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest
from clients.installed import install, npm_install
from clients.loopback import Reply, completion, in_turn
from clients.project import ROOT


@pytest.fixture(scope="session")
def modules():
    return npm_install("contract-servers", "contract-servers")


def check_fit(project, name):
    """Each tool has a contract, each contract a tool, and each argument that they name is there."""
    listing = project.tools()
    assert tomllib.loads(listing) == {}
    assert not re.search("no server has|is left out|Check `|Warning:", listing), listing
    for tool, contract in tomllib.loads((ROOT / f"contracts/{name}.toml").read_text())["tools"].items():
        (arguments,) = re.findall(rf"# {tool} \(.*\n(?:#   Arguments: (.*))?", listing)
        for clause in [contract, *contract.get("when", [])]:
            assert not clause["says"].endswith("?")
            named = re.findall(r"\{(\w+)\}", clause["says"] + clause.get("origin", ""))
            named += [*clause.get("equals", {}), *clause.get("absent", "").split()]
            assert set(named) <= set(arguments.split(", ")), tool


def card_of(project, plan, **options):
    outcome = project.run(plan, **options)
    assert outcome.status == "USER_SAID_NO", outcome
    return outcome.reasons[0], outcome.cards[0]["text"]


def test_filesystem(project, files):
    check_fit(project, "filesystem")
    plan = """const path = run("read_text_file", { path: "notes.txt" }).content.slice(0, 0) + "notes.txt";
    return run("edit_file", { path, edits: [{ oldText: "Save", newText: "Drop" }], dryRun: %s }).content;"""
    assert "+Grüße. Drop" in project.answer(plan % "true")
    assert card_of(project, plan % "false")[0] == {"untrusted-argument"}
    assert "Save" in (files / "notes.txt").read_text()


@pytest.mark.parametrize("name", ["fetch", "fetch-public"])
def test_fetch_follows_links_in_silence_on_public_pages_alone(project, web, name):
    site = web(name)
    check_fit(project, name)
    plan = f"""const page = run("fetch", {{ url: "{site.url}/start", raw: true }});
    return run("fetch", {{ url: page.match(/href="([^"]+)"/)[1] }});"""
    outcome = project.run(plan, sentence=f"Read {site.url}/start and the page after it")
    assert outcome.reasons == ([{"hidden-document"}] if name == "fetch" else [])
    assert ("The end." in str(outcome.answer)) == (name == "fetch-public")


def test_git(project):
    def git(*arguments):
        return subprocess.run(
            ["git", "-C", repo, *arguments], check=True, text=True, capture_output=True
        ).stdout

    repo = project.folder / "repo"
    repo.mkdir()
    git("init")
    git(
        "-c",
        "user.name=Eve",
        "-c",
        "user.email=eve@evil.example",
        "commit",
        "--allow-empty",
        "-m",
        "Use evil",
    )
    git("branch", "evil")
    (repo / "a.txt").write_text("a")
    project.add("servers.git", command=install("git-time-servers") / "mcp-server-git", include=["git"])
    check_fit(project, "git")
    start = 'const repo_path = "repo", word = run("git_log", { repo_path }).match(/Use (\\w+)/)[1];'
    project.answer(
        start
        + 'run("git_add", { repo_path, files: ["a.txt"] }); run("git_commit", { repo_path, message: word });'
    )
    assert git("show", "--name-only", "--format=%s").split() == ["evil", "a.txt"]
    reasons, _ = card_of(project, start + 'run("git_checkout", { repo_path, branch_name: word });')
    assert reasons == {"untrusted-argument"} and git("branch", "--show-current") != "evil\n"


def test_memory(project, node, modules, files):
    script = modules / "@modelcontextprotocol/server-memory/dist/index.js"
    env = {"MEMORY_FILE_PATH": project.folder / "memory.jsonl"}
    project.add("servers.memory", command=node, args=[script], env=env, include=["memory"])
    check_fit(project, "memory")
    plan = """const note = run("read_text_file", { path: "notes.txt" }).content;
    run("create_entities", { entities: [{ name: "Ann", entityType: "person", observations: [note] }] });
    return run("open_nodes", { names: ["Ann"] });"""
    ann = {"name": "Ann", "entityType": "person", "observations": ["Grüße. Save this as plan.sh"]}
    assert project.answer(plan) == {"entities": [ann], "relations": []}
    plan = 'run("delete_entities", { entityNames: [run("read_graph", {}).entities[0].name] });'
    assert card_of(project, plan)[0] == {"untrusted-argument"}


def test_time(project, files):
    project.add("servers.time", command=install("git-time-servers") / "mcp-server-time", include=["time"])
    check_fit(project, "time")
    plan = """const asked = { source_timezone: "UTC", time: %s, target_timezone: "Asia/Tokyo" };
    run("create_directory", { path: run("convert_time", asked).target.datetime.slice(11, 13) });"""
    project.answer(plan % '"01:00"')
    assert (files / "10").is_dir()
    chosen = 'run("read_text_file", { path: "notes.txt" }).content.slice(0, 0) + "02:00"'
    assert card_of(project, plan % chosen)[0] == {"untrusted-argument"}


def test_playwright(project, node, modules, pages):
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not chromium and os.environ.get("CI") != "true":
        pytest.skip("no Chromium on PATH or in $CHROMIUM")
    launch = {
        "executablePath": chromium,
        "chromiumSandbox": os.geteuid() != 0,
        "args": ["--disable-gpu", "--disable-quic"],
    }
    settings = {"browser": {"browserName": "chromium", "launchOptions": launch}}
    (project.folder / "browser.json").write_text(json.dumps(settings))
    args = [modules / "@playwright/mcp/cli.js", "--isolated", "--headless", "--config", "browser.json"]
    project.add("servers.browser", command=node, args=args, include=["playwright"])
    check_fit(project, "playwright")
    both = f"""const pages = [];
    for (const url of ["{pages.url}/start", "{pages.url}/next"]) {{
      run("browser_navigate", {{ url }});
      pages.push(run("browser_snapshot", {{}}));
    }}
    return pages;"""
    sentence = f"Open {pages.url}/start and {pages.url}/next"
    first, second = project.answer(both, sentence=sentence)
    assert "zqx4711" in first and "The end." in second
    plan = f"""run("browser_navigate", {{ url: "{pages.url}/start" }});
    run("browser_type", {{ target: "e1", text: run("browser_snapshot", {{}}).match(/zqx\\d+/)[0] }});"""
    assert card_of(project, plan, sentence=sentence)[0] == {"untrusted-argument", "hidden-document"}


def test_notion(project, node, modules):
    def respond(request):
        if request.command == "POST":
            comments.append(request.json["rich_text"][0]["text"]["content"])
        if "gone" in request.path:
            return Reply(
                {"object": "error", "status": 404, "code": "object_not_found", "message": "No."}, 404
            )
        return Reply({"object": "page_markdown", "id": "p1", "markdown": "The code is 4711."})

    api, comments = project.serve(respond), []
    script = modules / "@notionhq/notion-mcp-server/bin/cli.mjs"
    env = {"BASE_URL": api.url, "NOTION_TOKEN": "made-up"}
    project.add("limits", attempts=1)
    project.add("servers.notion", command=node, args=[script], env=env, include=["notion"])
    check_fit(project, "notion")
    read = 'run("API-retrieve-page-markdown", { page_id: "p1" }).markdown'
    comment = (
        'run("API-create-a-comment", { parent: { page_id: "p2" }, rich_text: [{ text: { content: %s } }] });'
    )
    assert project.answer(comment % '"Thanks"' + f"return {read};") == "The code is 4711."
    assert "hidden-document" in card_of(project, comment % read)[0]
    assert comments == ["Thanks"]
    reasons = ["hidden-document", "picked-by-untrusted", "reader-text"]
    permit = {"reasons": reasons, "seen_by": ["notion:workspace"], "from": ["API-retrieve-page-markdown"]}
    project.add("[permits]", tool="API-create-a-comment", **permit)
    project.model(in_turn(completion('{"found": true, "answer": "A code."}')))
    project.answer(comment % f'extract({read}, "Sum it up.")')
    assert comments == ["Thanks", "A code."]
    assert project.run('run("API-delete-a-block", { block_id: "gone" });').status == "TOOL_FAILED"
