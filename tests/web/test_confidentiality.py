import json
import os
import re
import stat
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from fastapi.testclient import TestClient

from voxweigh.web.server import STATIC, create_app
from voxweigh.workflows.workbench.bench import Bench
from voxweigh.workflows.workbench.jobs import Jobs
from voxweigh.workflows.workbench.workspace import Workspace


def ask(server, path, method="GET", **headers):
    """The status and body for a path that is sent as it is, with TOKEN and PORT filled in."""
    address = urlsplit(server.address)
    connection = HTTPConnection(address.hostname, address.port)
    filled = {name: value.replace("PORT", str(address.port)) for name, value in headers.items()}
    connection.request(method, path.replace("TOKEN", address.path.strip("/")), headers=filled)
    with connection.getresponse() as answer:
        found = answer.status, answer.read()
    connection.close()
    return found


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_every_route_and_file_needs_the_token(server):
    paths = server.api.get(f"{server.address}openapi.json").json()["paths"]
    routes = [
        (method.upper(), re.sub("{.*?}", "1", path)) for path in paths for method in paths[path]
    ]
    assert len(routes) > 20
    for method, path in [*routes, ("GET", "/"), ("GET", "/js/main.js"), ("GET", "/openapi.json")]:
        assert ask(server, f"/TOKEN{path}", method)[0] != 403
        for prefix in ("", "/wrong", "/TOKENx", "/%C3%A9"):
            assert ask(server, prefix + path, method)[0] == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:PORT", "Origin": "http://localhost:PORT"}, 200),
        ({"Origin": "http://127.0.0.1:PORT"}, 200),
        ({"Host": "other.example:PORT"}, 403),
        ({"Host": "other.example:PORT", "Origin": "http://other.example:PORT"}, 403),
        ({"Host": "127.0.0.1:1"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_host_or_origin_is_refused(server, headers, status):
    assert ask(server, "/TOKEN/api/workspace", **headers)[0] == status


@pytest.mark.parametrize(
    "path",
    [
        "../server.py",
        "%2e%2e/server.py",
        "js/..%2f..%2fserver.py",
        "..%5cserver.py",
        f"/{STATIC.parent}/server.py",
        "api/cases/..",
        "api/cases/%2e%2e%2foutside",
        "api/cases/.scratch",
        "api/cases/a%00",
        "api/cases/CASE/recordings/..%2fworkbench.json/audio.wav",
        "api/cases/CASE/runs/..%2f..%2f..%2foutside/report.html",
    ],
)
def test_a_path_that_climbs_out_is_refused(server, case, path):
    assert ask(server, f"/TOKEN/{path.replace('CASE', case)}")[0] in (403, 404)


def test_names_in_requests_reach_nothing_outside(server, case, tmp_path):
    (tmp_path / "speakers.csv").write_text("path,speaker,session\na.wav,a,1\n")
    for name in ("../x.wav", "..\\x.wav", str(tmp_path / "x.wav"), ".."):
        query = {"name": name, "role": "known"}
        assert (
            server.api.post(f"cases/{case}/recordings", params=query, content=b"x").status_code
            == 400
        )
    manifest = str(tmp_path / "speakers.csv")
    assert server.api.get("population", params={"name": manifest}).status_code == 404
    for method in ({"population": manifest}, {"system": str(STATIC.parents[1] / "bundled/gmm")}):
        assert server.api.put(f"cases/{case}/method", json=method).status_code == 404
    made = server.api.post("cases", json={"reference": "../up"}).json()
    assert made["folder"] == str(server.workspace / "-up")


def test_a_case_folder_from_elsewhere_cannot_point_outside(server, case, tmp_path, known):
    folder = server.workspace / case
    (tmp_path / "workbench.json").write_bytes((folder / "workbench.json").read_bytes())
    (tmp_path / "report.html").write_text("private")
    (server.workspace / "linked").symlink_to(tmp_path)
    (folder / "runs").mkdir()
    (folder / "runs/001").symlink_to(tmp_path)
    assert server.api.get("cases/linked").status_code == 404
    assert server.api.get(f"cases/{case}/runs/1/report.html").status_code == 404
    draft = json.loads((folder / "workbench.json").read_text())
    draft["exhibits"] = [{"name": str(known), "uploaded_as": "a", "sha256": "0", "role": "known"}]
    (folder / "workbench.json").write_text(json.dumps(draft))
    assert "lies outside the case" in server.api.get(f"cases/{case}").json()["detail"]


def test_the_page_may_load_nothing_from_elsewhere_and_is_not_cached(server):
    headers = server.api.get(server.address).headers
    assert headers["cache-control"] == "no-store"
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert not re.search(r"unsafe|http|\*", headers["content-security-policy"])
    assert server.api.get(f"{server.address}docs").status_code == 404
    scripts = "".join(path.read_text("utf-8") for path in (STATIC / "js").iterdir())
    assert not re.search(r"innerHTML|outerHTML\s*=|insertAdjacentHTML", scripts)


@pytest.mark.parametrize("is_length_stated", [True, False])
def test_an_upload_over_the_limit_is_refused_and_leaves_nothing(tmp_path, is_length_stated):
    workspace = Workspace(tmp_path / "cases")
    app = create_app(Bench(workspace, Jobs(workspace.scratch)), max_upload_bytes=3_000_000)
    with workspace.held(), TestClient(app) as client:
        case = workspace.create("a")

        def upload(size):
            body = bytes(size) if is_length_stated else iter([bytes(size)])
            return client.post("/api/cases/a/recordings?name=big.wav&role=known", content=body)

        refused = upload(3_000_001)
        assert (refused.status_code, list(workspace.scratch.iterdir())) == (413, [])
        assert "big.wav: is over the limit of 0.003 GB" in refused.json()["detail"]
        assert case.read().exhibits == ()
        assert upload(3_000_000).status_code == 201
        assert client.post("/api/cases", json={"reference": "x" * 3_000_000}).status_code == 413


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_case_is_its_owners_alone_and_its_recordings_are_read_only(
    server, case, known, same_voice
):
    server.add(case, same_voice)
    recording = server.add(case, known, "known")
    server.settled(case)
    server.api.patch(recording, json={"ranges": "0-6"})
    server.settled(case)
    server.api.post(f"cases/{case}/comparison", json={}).raise_for_status()
    assert server.settled(case)["runs"] == 1
    folder = server.workspace / case
    modes = {
        path: stat.S_IMODE(path.stat().st_mode)
        for path in (server.workspace, folder, *folder.rglob("*"))
    }
    assert [path for path, mode in modes.items() if mode & 0o077] == []
    assert modes[folder / "recordings" / known.name] == 0o400
    report = server.api.get(f"cases/{case}/runs/1/report.html")
    assert report.headers["content-security-policy"].startswith("sandbox")
