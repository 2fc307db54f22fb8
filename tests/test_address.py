import random
import string
from urllib.parse import quote, urlsplit

import pytest

from whatmoved.address import Address, hide_passwords, is_live
from whatmoved.errors import SettingsError

SHOWN = {
    "rtsp://admin:hunter2@cam:554/live": "rtsp://cam:554/live",
    "RTSP://admin:hun@ter2@cam/live ": "rtsp://cam/live",
    "rtsp://admin:123/hunter2@cam/live": "rtsp://cam/live",
    "rtsp://admin:hun@ter/2@cam/live": "rtsp://cam/live",
    "rtsp://admin:hun?ter=2#@[::1]:8554/live": "rtsp://[::1]:8554/live",
    "rtsp://me@example.org:hunter2@cam": "rtsp://cam",
    "http://cam:81/video.cgi?user=admin&pwd=hun@ter2&channel=2": "http://cam:81/video.cgi?channel=2",
    "http://a:b@cam/video?loginpas=hun@ter/2&x": "http://cam/video",
    "rtsp://cam:554/user=admin_password=hun@ter2_channel=1.sdp": "rtsp://cam:554/",
    "rtsp://10.0.0.2:554/live@1": "rtsp://10.0.0.2:554/live@1",
}


@pytest.mark.parametrize(("typed", "shown"), SHOWN.items())
def test_an_address_shows_its_place_and_no_secret(typed, shown):
    address = Address.parse(typed)
    assert str(address) == shown
    assert repr(address) == f"Address({shown!r})"
    assert Address.parse(address.reveal()).reveal() == address.reveal()
    assert hide_passwords(f"{typed.strip()}: no such file") == f"{shown}: no such file"


def test_any_password_is_read_whole_as_typed_or_escaped():
    rng = random.Random(0)
    alphabet = string.punctuation.replace("%", "").replace("=", "") + "@/: é019az" * 2
    for _ in range(500):
        password = "".join(rng.choices(alphabet, k=rng.randint(1, 12)))
        for typed in (password, quote(password, safe="")):
            address = Address.parse(f"rtsp://admin:{typed}@cam:554/live")
            assert address.credentials == ("admin", password)
            assert str(address) == "rtsp://cam:554/live"
            assert urlsplit(address.reveal()).hostname == "cam"


@pytest.mark.parametrize(
    "typed",
    ["rtsp://admin:hunter2", "rtsp://admin:hunter2@", "admin:hunter2@cam", "rtsp://a:hunter2@c:0"],
)
def test_a_wrong_address_is_not_quoted(typed):
    with pytest.raises(SettingsError) as caught:
        Address.parse(typed)
    assert "hunter2" not in str(caught.value)


def test_other_messages_stay_as_they_are():
    for message in (r"C:\me@home\a.mp4: empty", "C:/me@home/a=1.mp4", "see http://cam/a?channel=1"):
        assert hide_passwords(message) == message


def test_a_file_named_like_a_webcam_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1").mkdir()
    assert all(map(is_live, [0, "0", "/dev/video2", "-", "rtsp://cam"]))
    assert not any(map(is_live, ["1", "a.mp4", "C://a.mp4", tmp_path]))
