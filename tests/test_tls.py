"""Cameras, brokers and webhooks behind certificates that no public authority has signed."""

from itertools import islice
from types import SimpleNamespace

import cv2
import pytest

import whatmoved as wm
from tests.support import programs
from tests.support.certificates import make_certificate
from tests.support.streams import (
    PASSWORD,
    Publisher,
    Watching,
    free_port,
    http_server,
    mediamtx,
    mosquitto,
    retained,
    send_mjpeg,
    until,
)
from tests.support.videos import backdrop
from whatmoved.address import Address
from whatmoved.errors import InputError, SettingsError
from whatmoved.notify.outbox import DeliveryError
from whatmoved.notify.webhook import Webhook
from whatmoved.settings.file import read_settings, write_settings
from whatmoved.tls import Trust

JPEG = cv2.imencode(".jpg", backdrop())[1].tobytes()


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    authority = make_certificate(folder, "authority")
    return SimpleNamespace(
        camera=make_certificate(folder, "camera"),
        authority=authority,
        signed=make_certificate(folder, "signed", address="127.0.0.1", signer=authority),
        misnamed=make_certificate(folder, "misnamed", address="127.0.0.2", signer=authority),
    )


def mjpeg_camera(certificate, requests):
    def handle(request):
        requests.append(request.headers)
        send_mjpeg(request, JPEG)

    return http_server(handle, certificate)


@pytest.mark.parametrize("form", ["pem", "der", "bundle", "fingerprint", "as openssl prints it"])
def test_a_camera_is_accepted_by_its_certificate_in_any_form(made, tmp_path, form):
    certificate, requests = made.camera, []
    (tmp_path / "der").write_bytes(certificate.der)
    bundle = [made.authority.path, certificate.key, certificate.path]
    text = "\n".join(path.read_text() for path in bundle)
    (tmp_path / "bundle").write_text(text, "utf-8-sig", newline="\r\n")
    digits = bytes.fromhex(certificate.fingerprint[7:]).hex(":").upper()
    trust = {
        "pem": certificate.path,
        "fingerprint": certificate.fingerprint,
        "as openssl prints it": f"sha256 Fingerprint={digits}",
    }.get(form, tmp_path / form)
    with mjpeg_camera(certificate, requests) as server:
        assert len(list(islice(wm.watch(f"https://{server}/video", trust=trust), 3))) == 3
    assert requests[0].get_all("Host") == [server]


@pytest.mark.parametrize(
    ("shown", "trusted", "reason"),
    [
        ("camera", None, "self.signed"),
        ("camera", "authority", "self.signed"),
        ("signed", "misnamed", "issuer"),
        ("misnamed", "authority", "address mismatch"),
    ],
)
def test_any_other_is_refused_with_the_cause_before_a_request_is_sent(made, shown, trusted, reason):
    if programs.UNDER_WINE and not trusted:
        pytest.skip("FFmpeg leaves this check to Windows, and Wine does not make it")
    certificate, requests = getattr(made, shown), []
    trust = [getattr(made, trusted).path] if trusted else []
    cause = f"certificate is not trusted .*{reason}.* --trust {certificate.fingerprint}$"
    with mjpeg_camera(certificate, requests) as server, pytest.raises(InputError, match=cause):
        next(wm.watch(f"https://admin:hunter2@{server}/video", trust=trust, wait=1000))
    assert requests == []


def test_a_port_without_tls_is_named():
    with mjpeg_camera(None, []) as server, pytest.raises(InputError, match="TLS failed"):
        next(wm.watch(f"https://{server}/video", wait=0, timeout=1))


def test_a_webhook_needs_trust_in_its_authority(made):
    def accept(request):
        request.rfile.read(int(request.headers["Content-Length"]))
        request.send_response(204)
        request.end_headers()

    with http_server(accept, made.signed) as server:
        address = Address.parse(f"https://{server}/hook")
        with pytest.raises(DeliveryError, match="certificate is not trusted"):
            Webhook(address).deliver({})
        Webhook(address, [made.authority.path]).deliver({})


def test_an_rtsps_camera_and_a_broker_are_refused_until_trusted(made, tmp_path, footage):
    camera_port, broker_port, plain_port = free_port(), free_port(), free_port()
    with (
        mediamtx(programs.require("mediamtx"), tmp_path, tls=(camera_port, made.camera)) as server,
        mosquitto(programs.require("mosquitto"), tmp_path, plain_port, (broker_port, made.signed)),
        Publisher(f"rtsp://{server}/private", footage.still),
    ):
        url = f"rtsps://admin:{PASSWORD}@127.0.0.1:{camera_port}/private"
        arguments = [url, "--mqtt", f"mqtts://127.0.0.1:{broker_port}"]
        with Watching(tmp_path, *arguments) as lines:
            assert lines.finish() == 1
        assert lines.errors.endswith(f"--trust {made.camera.fingerprint}\n")

        arguments += lines.errors.split()[-2:]
        with Watching(tmp_path, *arguments) as lines:
            lines.first("connected")
            until(lambda: "cannot deliver: its TLS certificate is not trusted" in lines.errors)

        with Watching(tmp_path, *arguments, "--trust", made.authority.path) as lines:
            name = lines.first("connected")["camera"]
            until(lambda: retained(plain_port).get(f"whatmoved/{name}/status") == "online")
            assert lines.of("lost") == [] and "TLS" not in lines.errors


def test_files_count_from_the_settings_file_and_are_saved(made, tmp_path):
    pin = made.camera.fingerprint
    text = f'trust = ["ca.pem", "{pin}"]\n[[cameras]]\nname = "a"\nurl = 0\ntrust = "a.pem"'
    (tmp_path / "a.toml").write_text(text)
    write_settings(read_settings(tmp_path / "a.toml"), tmp_path / "saved" / "b.toml")
    settings = read_settings(tmp_path / "saved" / "b.toml")
    assert settings.trust == (tmp_path / "ca.pem", pin)
    assert settings.cameras[0].trust == [tmp_path / "a.pem"]


def test_a_wrong_file_or_fingerprint_is_named(made, tmp_path):
    with pytest.raises(SettingsError, match=r"camera\.key holds no certificate"):
        Trust([made.camera.key])
    with pytest.raises(SettingsError, match=r"cannot read .*absent\.pem"):
        Trust([tmp_path / "absent.pem"])
    with pytest.raises(SettingsError, match="64 hexadecimal digits"):
        wm.Settings(trust=made.camera.fingerprint[:-1])
