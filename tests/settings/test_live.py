from datetime import timedelta
from math import inf

import pytest

from whatmoved.errors import SettingsError
from whatmoved.live import plan_cameras
from whatmoved.settings import Settings
from whatmoved.settings.file import read_settings, write_settings

FILE = """
sensitivity = 0.7
mqtt = "user:hunter2@broker"
webhook = "https://hooks/in?token=hunter2"

[[cameras]]
name = "yard"
url = "rtsp://admin:hunter2@/@cam/live"
background = "empty.png"
[[cameras.zones]]
name = "door"
points = [0, 0, 10, 10]

[[cameras]]
name = "desk"
url = 0
sensitivity = 0.2
"""


def read(tmp_path, text):
    (tmp_path / "cameras.toml").write_text(text)
    return read_settings(tmp_path / "cameras.toml")


def plans_of(settings):
    return [(p.name, p.settings.sensitivity, p.settings.zones) for p in plan_cameras([], settings)]


def test_each_camera_lays_its_own_settings_over_the_shared_ones(tmp_path):
    yard, desk = plan_cameras([], read(tmp_path, FILE))
    assert (yard.settings.sensitivity, desk.settings.sensitivity) == (0.7, 0.2)
    assert ([zone.name for zone in yard.settings.zones], desk.settings.zones) == (["door"], ())
    assert yard.settings.background == tmp_path / "empty.png"
    assert yard.settings.wait == inf


def test_only_a_settings_file_gets_the_passwords(tmp_path):
    settings = read(tmp_path, FILE)
    shown = [
        settings,
        settings.model_dump(),
        settings.model_dump_json(),
        plan_cameras([], settings),
    ]
    assert "hunter2" not in repr(shown)
    write_settings(settings.changed(before=5), tmp_path / "saved.toml")
    saved = read_settings(tmp_path / "saved.toml")
    assert saved.cameras[0].url.credentials == ("admin", "hunter2@/")
    assert (saved.mqtt, saved.webhook) == (settings.mqtt, settings.webhook)
    assert plans_of(saved) == plans_of(settings)


def test_limits_on_clips_are_read_and_saved_with_their_units(tmp_path):
    settings = read(tmp_path, 'clips_max_age = "1.5 days"\nclips_max_size = "2.5 gb"')
    write_settings(settings.changed(before=5), tmp_path / "saved.toml")
    saved = read_settings(tmp_path / "saved.toml")
    assert (saved.clips_max_age, saved.clips_max_size) == (timedelta(hours=36), 2_500_000_000)


def test_streams_named_directly_get_names_that_differ():
    plans = plan_cameras(["rtsp://a:hunter2@cam/x?k=1", "rtsp://cam/x?k=2", "-"], Settings())
    assert [plan.name for plan in plans] == ["cam-x", "cam-x-2", "standard-input"]


URL = '"rtsp://admin:hunter2@cam"'
CAMERA = f'[[cameras]]\nname = "a"\nurl = {URL}\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"cameras = [{URL}]", "write each camera"),
        (f"[[cameras]]\nurl = {URL}", "name: is missing"),
        (f"[[cameras]]\nname = [{URL}]\nurl = 0", "name: should be a valid string"),
        ('[[cameras]]\nname = "a"\nurl = "admin:hunter2@cam"', "should be a URL"),
        (CAMERA.replace("rtsp", "ftp"), "starts with rtsp"),
        (CAMERA + CAMERA.replace('"a"', '"A"'), "2 cameras are called"),
        (CAMERA + "sensitivty = 1", "camera 'a': unknown setting 'sensitivty': did you mean"),
        (CAMERA + 'mqtt = "broker"', "holds for all cameras"),
        (f"mqtt = {URL}", "should start with mqtt://"),
        (f"webhook = [{URL}]", "should be an address"),
        ('topic = "a/#"', "without"),
        ("", "name a stream"),
        ("clips_max_age = 7", "7 is not an age"),
        ('clips_max_age = "2 months"', "is not an age"),
        ('clips_max_age = "0d"', "greater than"),
        ("clips_max_size = 50", "50 is not a size"),
        ('clips_max_size = "50 gigs"', "clips_max_size: .*unit"),
        (CAMERA + 'clips_max_size = "5GB"', "holds for all cameras"),
    ],
)
def test_a_mistake_is_named_without_the_password(tmp_path, text, cause):
    with pytest.raises(SettingsError, match=cause) as caught:
        plan_cameras([], read(tmp_path, text))
    assert "hunter2" not in str(caught.value)
