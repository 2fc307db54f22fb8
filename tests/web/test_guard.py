import pytest

from tests.support.pages import GATE, serving
from whatmoved.errors import SettingsError
from whatmoved.web.server import Listener, token_for

TOKEN = "correct-horse-battery"


@pytest.fixture(scope="module")
def site(clip):
    with serving(clip) as running:
        yield running


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(name, 200) for name in ("localhost:9", "LOCALHOST", "127.0.0.1", "[::1]", "[::1]:80")],
        *[(name, 403) for name in ("example.test", "localhost.example.test:80", "")],
        *[(name, 403) for name in ("127.0.0.1.example.test", "localhost:80@example.test")],
    ],
)
def test_only_this_computers_names_are_answered(site, host, status):
    assert site.fetch("api/session", Host=host).status == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "document"},
    ],
)
def test_other_sites_can_neither_read_nor_write(site, here, headers):
    assert site.fetch("api/inputs/0/picture", **headers).status == 403
    assert site.fetch("api/settings/file", "POST", site.change(), **headers).status == 403
    assert not any(here.iterdir())


def test_a_link_opens_the_page_but_a_frame_does_not(site):
    linked = site.fetch("", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")
    assert linked.status == 200
    assert "frame-ancestors 'none'" in linked.headers["Content-Security-Policy"]
    assert site.fetch("", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="iframe").status == 403


@pytest.mark.parametrize(
    "path",
    ["static/../app.py", "static/%2e%2e/app.py", "api/files/yard.mp4", "api/inputs/1/picture"],
)
def test_nothing_else_is_served(site, path):
    assert site.fetch(path).status in (400, 404)


@pytest.mark.parametrize("name", ["output", "background", "webhook", "scheduler"])
def test_the_page_cannot_name_files_or_addresses(site, name):
    assert "unknown setting" in site.refusal("settings", "PUT", site.change(**{name: "elsewhere"}))


@pytest.mark.parametrize(
    ("path", "method", "body", "cause"),
    [
        ("settings", "PUT", b"{", "not a JSON object"),
        ("settings", "PUT", b" " * (2**20 + 1), "1 MiB"),
        ("scan", "POST", {"inputs": ["../x"]}, "no such recording"),
        ("inputs/0/picture?time=nan", "GET", None, "time must be a number"),
        ("inputs/0/tracks", "GET", None, "yard.mp4 has not been scanned"),
        ("tables/summary.json", "POST", None, "no table"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_its_cause(site, path, method, body, cause):
    assert cause in site.refusal(path, method, body)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sensitivity": 3}, "sensitivity"),
        ({"lines": [GATE, GATE | {"id": "2"}]}, "'gate' is used 2 times"),
        ({"lines": [GATE | {"name": "half \ud83d"}]}, "cannot hold the name"),
        ({"shapes": [{"kind": "line"}]}, "a shape needs"),
    ],
)
def test_a_refused_edit_changes_nothing(site, settings, cause):
    before = site.ask("state")
    assert cause in site.refusal("settings", "PUT", site.change(**settings))
    assert site.ask("state") == before


def test_an_edit_must_name_the_latest_revision_and_this_run(site):
    stale = site.change(sensitivity=0.1)
    site.edit(sensitivity=0.9)
    for body in stale, {"settings": stale["settings"]}:
        assert site.fetch("api/settings", "PUT", body).status == 409
        assert site.fetch("api/settings/file", "POST", body).status == 409
    assert site.fetch("api/settings/file", "POST", site.change(), Whatmoved_Run="0").status == 410
    assert site.ask("state")["settings"]["sensitivity"] == 0.9


def test_a_token_guards_everything(clip):
    with serving(clip, token=TOKEN) as site:
        assert site.url.endswith(f"/?token={TOKEN}")
        for path in ("", "?token=wrong", "?token=%C3%A9", "static/js/main.js", "api/session"):
            assert site.fetch(path).status == 403
        cookie = site.fetch(f"?token={TOKEN}").headers["Set-Cookie"]
        assert "HttpOnly" in cookie
        held = {"Cookie": cookie.split(";")[0], "Host": "nas.example.test"}
        assert site.fetch("api/session", **held).status == 200
        assert site.fetch("api/session", Origin="http://example.test", **held).status == 403


def test_any_address_but_loopback_requires_a_token():
    assert token_for("127.0.0.1", None) is token_for("::1", None) is None
    tokens = {token_for(host, None) for host in ("0.0.0.0", "::", "", "192.0.2.1", "nas")}
    assert len(tokens) == 5
    assert all(len(token) >= 20 for token in tokens)
    for weak in ("", "1234", "a token with spaces"):
        with pytest.raises(SettingsError, match="token"):
            token_for("0.0.0.0", weak)


def test_a_taken_port_is_named(site):
    with pytest.raises(SettingsError, match=f"cannot listen on 127.0.0.1 port {site.port}"):
        Listener("127.0.0.1", site.port)
