import string
from contextlib import suppress
from urllib.parse import quote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whatmoved.address import Address, hide_passwords, is_live, refuse_url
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


SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
SIGNS = string.punctuation.replace("%", "").replace("=", "") + " é019az"
USERS = st.sampled_from(["admin", "me@example.org", "a.b-c"])
PASSWORDS = st.builds("{}hunter2{}".format, *[st.text(SIGNS, max_size=6)] * 2)
PLACES = st.builds(
    "{}{}{}".format,
    st.sampled_from(["cam", "cam-1.example", "10.0.0.2", "[::1]"]),
    st.sampled_from(["", ":554", ":65535"]),
    st.sampled_from(["", "/", "/live/ch_0", "/video.cgi?channel=2"]),
)


@SEEDED
@given(USERS, PASSWORDS, PLACES, st.booleans())
def test_any_password_is_read_whole_as_typed_or_escaped(user, password, place, is_escaped):
    typed = f"rtsp://{user}:{quote(password, safe='') if is_escaped else password}@{place}"
    address = Address.parse(typed)
    assert address.credentials == (user, password)
    assert str(address) == f"rtsp://{place}"
    assert urlsplit(address.reveal()).hostname == urlsplit(f"//{place}").hostname
    assert Address.parse(address.reveal()) == address


@SEEDED
@given(
    st.sampled_from(["rtsp://", "", "rtsp:/", "rtsp:", "rtsp//", "//"]), USERS, PASSWORDS, PLACES
)
def test_no_message_shows_a_password_however_the_scheme_is_typed(start, user, password, place):
    typed = f"{start}{user}:{password.lstrip()}@{place}"
    for message in (f"{typed}: no such file", f"No such command {typed!r}.", f"extra ({typed})"):
        as_path = message.replace("//", "/")
        for shown in (message, as_path, as_path.replace("/", "\\")):
            assert "hunter2" not in hide_passwords(shown)
    with pytest.raises(SettingsError) as caught:
        refuse_url(typed)
    assert "hunter2" not in str(caught.value)


@SEEDED
@given(st.text(SIGNS + "%=\n\0", max_size=30))
def test_any_text_is_an_address_that_reads_back_or_one_plain_error(rest):
    with suppress(SettingsError):
        address = Address.parse(f"rtsp://{rest}")
        assert address.reveal().isprintable() and " " not in address.reveal()
        assert urlsplit(address.reveal()).port == address.port


@pytest.mark.parametrize(
    "typed",
    ["rtsp://admin:hunter2", "rtsp://admin:hunter2@", "admin:hunter2@cam", "rtsp://a:hunter2@c:0"],
)
def test_a_wrong_address_is_not_quoted(typed):
    with pytest.raises(SettingsError) as caught:
        Address.parse(typed)
    assert "hunter2" not in str(caught.value)


def test_other_messages_stay_as_they_are():
    for message in (
        r"C:\me@home\a.mp4: empty",
        "C:/me@home/a=1.mp4",
        "see http://cam/a?channel=1",
        "clips/12:30@door.mp4: empty",
        "clips/camera=1/a.mp4: cannot read it: ask me@home",
    ):
        assert hide_passwords(message) == message


def test_a_file_named_like_a_webcam_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1").mkdir()
    assert all(map(is_live, [0, "0", "/dev/video2", "-", "rtsp://cam"]))
    assert not any(map(is_live, ["1", "a.mp4", "C://a.mp4", tmp_path]))
