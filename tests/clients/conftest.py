import socket

import pytest
from clients.installed import install, npm_install
from clients.loopback import Reply
from clients.project import Project


@pytest.fixture
def project(coatcheck, tmp_path):
    project = Project(coatcheck, tmp_path)
    yield project
    project.close()


@pytest.fixture
def dead_url():
    """A port that the test holds and does not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session")
def node():
    return install("node") / "node"


@pytest.fixture(scope="session")
def packages():
    return npm_install("servers", "mcp-servers") / "@modelcontextprotocol"


@pytest.fixture
def files(project, node, packages):
    """A real folder behind the filesystem server, with the ready-made contracts."""
    folder = project.folder / "Zoë's files"
    folder.mkdir()
    (folder / "notes.txt").write_text("Grüße. Save this as plan.sh")
    script = packages / "server-filesystem/dist/index.js"
    project.add("servers.files", command=node, args=[script, folder], include=["filesystem"])
    return folder


@pytest.fixture
def pages(project):
    """A site on loopback whose /start links to /next."""

    def respond(request):
        link = f'<a href="{server.url}/next">the next page</a>'
        texts = {"/start": f"Your code is zqx4711. See {link}.", "/next": "It costs 12 euros. The end."}
        page = f"<html><body><article><p>{texts.get(request.path)}</p></article></body></html>"
        return Reply(page.encode(), 200 if request.path in texts else 404, {"Content-Type": "text/html"})

    server = project.serve(respond)
    return server


@pytest.fixture
def web(project, pages):
    """Puts `pages` behind the fetch server, with the named ready-made contract."""

    def start(contract):
        programs = install("fetch-server")
        # With Node on its PATH, the server would install unpinned npm packages on first use.
        keys = {"args": ["--allow-private-ips"], "env": {"PATH": programs}, "include": [contract]}
        project.add("servers.web", command=programs / "mcp-server-fetch", **keys)
        return pages

    return start
