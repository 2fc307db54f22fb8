import json
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import av
import pytest

from tests.support import programs
from tests.support.streams import (
    PASSWORD,
    PATIENCE,
    Publisher,
    Watching,
    free_port,
    http_server,
    mosquitto,
    retained,
    subscribe,
    until,
)
from tests.support.videos import scene, square_x, write_video
from whatmoved.cli.app import run
from whatmoved.video import open_source

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def squares_in(path):
    with open_source(path) as source:
        return [square_x(frame.picture) for frame in source.frames()]


def piped(folder, content, *arguments, source="-"):
    with Watching(folder, source, *arguments, stdin=subprocess.PIPE) as lines:
        with lines.process.stdin as pipe:
            pipe.write(content)
        lines.status = lines.finish()
    return lines


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.ts", {"audio": "aac"}),
        ("a.h264", {"options": {"bf": "0"}}),
        ("a.y4m", {"codec": "rawvideo"}),
        ("a.mkv", {"codec": "mjpeg", "pix_fmt": "yuvj420p", "audio": "pcm_s16le"}),
    ],
)
def test_a_piped_recording_gives_its_event_crossing_and_clip(tmp_path, name, options):
    frames = scene(12, moving=[(5, 7)], fps=10)
    content = write_video(tmp_path / name, frames, fps=10, gop=10, **options).read_bytes()
    lines = piped(tmp_path, content, "--line", "gate=80,0,80,120", "--clips", "-o", "out")
    assert (lines.status, lines.errors) == (0, "")
    kinds = ["connected", "event_started", "crossing", "event_ended", "clip", "stopped"]
    assert sorted(line["kind"] for line in lines) == sorted(kinds)
    event, clip, end = map(lines.first, kinds[3:])
    assert (event["start"], event["end"]) == pytest.approx((5, 7), abs=0.21)
    assert event["start_clock"] == lines.first("event_started")["start_clock"]
    assert (end["frames"], end["dropped"], end["counts"]["gate"]["forward"]) == (120, 0, 1)
    assert 1.9 < clip["start"] <= event["start"] - 2 and event["end"] + 2 <= clip["end"] < 10
    squares = squares_in(clip["path"])
    assert sum(x is not None for x in squares) == 20
    assert squares.index(0) == round((5 - clip["start"]) * 10)
    with av.open(clip["path"]) as container:
        assert len(container.streams.audio) == ("audio" in options)
    assert len((tmp_path / "out" / "watch.jsonl").read_text().splitlines()) == len(lines)


def test_absent_receivers_cost_no_line_and_are_reported(tmp_path):
    content = write_video(tmp_path / "a.ts", scene(4, moving=[(2, 3)])).read_bytes()
    nobody = f"127.0.0.1:{free_port()}"
    lines = piped(tmp_path, content, "--mqtt", nobody, "--webhook", f"http://{nobody}/hunter2")
    assert (lines.status, len(lines)) == (0, 4)
    for name in (f"broker mqtt://{nobody}", f"webhook http://{nobody}"):
        assert f"{name}: 4 of 4 messages were not delivered" in lines.errors
    assert "hunter2" not in lines.errors


def test_a_pipe_without_video_is_one_line(tmp_path):
    lines = piped(tmp_path, b"")
    assert (lines.status, lines) == (1, [])
    assert lines.errors == "whatmoved: standard input: what arrived is not a video stream\n"


@needs_signals
def test_cameras_of_one_file_keep_apart_and_sigterm_closes_everything(
    tmp_path, rtsp_server, footage
):
    port, posted, began = free_port(), [], datetime.now(UTC)

    def hook(request):
        posted.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        request.send_response(204)
        request.end_headers()

    with (
        mosquitto(programs.require("mosquitto"), tmp_path, port),
        subscribe(port) as published,
        http_server(hook) as web,
        Publisher(f"rtsp://{rtsp_server}/private-yard", footage.still) as camera,
    ):
        url = f"rtsp://admin:{PASSWORD}@{rtsp_server}/private-yard"
        (tmp_path / "cameras.toml").write_text(f"""
            clips = true
            output = "out"
            merge_gap = 100
            mqtt = "mqtt://127.0.0.1:{port}"
            webhook = "http://{web}/hook"
            [[cameras]]
            name = "../yard"
            url = "{url}"
            lines = ["gate=80,0,80,120"]
            [[cameras]]
            name = "sky"
            url = "{url}"
            zones = ["top=0,0,160,40"]
            [[cameras]]
            name = "absent"
            url = "rtsp://{rtsp_server}/cam-absent"
            [[cameras]]
            name = "wrong"
            url = "{url}"
            zones = ["far=900,900,950,950"]
        """)
        with Watching(tmp_path, "-c", "cameras.toml") as lines:
            lines.first("connected", camera="sky")
            lines.first("connected", camera="../yard")
            sent = camera.sent
            until(lambda: camera.sent > sent + 40, "a background")
            camera.file = footage.busy
            lines.first("crossing")
            until(lambda: ("whatmoved/%2E.%2Fyard/motion", "ON") in published)
            assert not lines.of("event_ended")
            assert lines.finish(signal.SIGTERM) == 1
        states = retained(port)

    assert "wrong: no longer watched" in lines.errors and "'far'" in lines.errors
    assert [line["camera"] for line in lines.of("lost")] == ["absent"]
    (event,), (clip,) = lines.of("event_ended"), lines.of("clip")
    assert event["camera"] == "../yard"
    assert began < datetime.fromisoformat(event["end_clock"]) < datetime.now(UTC)
    assert Path(clip["path"]).parent == tmp_path / "out" / "%2E.%2Fyard"
    squares = squares_in(clip["path"])
    assert squares[0] is None and max(x or 0 for x in squares) > 70
    assert [line | {"seen": 0} for line in posted] == [line | {"seen": 0} for line in lines]
    assert set(states.values()) == {"offline", "OFF"} and "whatmoved/sky/motion/top" in states
    written = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert len(written) == 2
    shown = repr([lines, lines.errors, published, written, *map(Path.read_bytes, written)])
    assert "hun@" not in shown and "hun%" not in shown


@needs_signals
def test_a_loss_ends_the_event_and_its_clip_and_ctrl_c_is_quiet(tmp_path, rtsp_server, footage):
    url = f"rtsp://{rtsp_server}/cam-loss"
    with Watching(tmp_path, url, "--clips", "--wait", "inf", "--merge-gap", "100") as lines:
        lines.first("lost")
        with Publisher(url, footage.still) as camera:
            lines.first("connected")
            sent = camera.sent
            until(lambda: camera.sent > sent + 30, "a background")
            camera.file = footage.busy
            lines.first("event_started")
        clip = lines.first("clip")
        assert lines.finish(signal.SIGINT) == 0
    kinds = [line["kind"] for line in lines if line["kind"] not in ("clip", "dropped")]
    assert kinds == ["lost", "back", "connected", "event_started", "event_ended", "lost", "stopped"]
    assert any(squares_in(clip["path"]))
    assert "Traceback" not in lines.errors


def test_the_broker_tells_of_a_process_that_was_killed(tmp_path):
    port = free_port()
    with (
        mosquitto(programs.require("mosquitto"), tmp_path, port),
        Watching(tmp_path, "-", "--mqtt", f"127.0.0.1:{port}", stdin=subprocess.PIPE) as lines,
        lines.process.stdin,
    ):
        until(lambda: retained(port) == {"whatmoved/status": "online"})
        lines.process.kill()
        until(lambda: retained(port) == {"whatmoved/status": "offline"})


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM"])
@needs_signals
def test_each_process_answers_for_its_own_cameras(tmp_path, rtsp_server, footage, ending):
    port, url = free_port(), f"rtsp://{rtsp_server}/cam-{ending}"
    tables = "".join(f'[[cameras]]\nname = "{name}"\nurl = "{url}"\n' for name in "abc")
    (tmp_path / "c.toml").write_text(f'mqtt = "127.0.0.1:{port}"\n{tables}')

    def statuses():
        states = retained(port)
        return [states.get(f"whatmoved/{name}status") for name in ("", "a/", "b/", "c/")]

    with (
        mosquitto(programs.require("mosquitto"), tmp_path, port),
        Publisher(url, footage.still),
        Watching(tmp_path, "a", "-c", "c.toml") as first,
        Watching(tmp_path, "b", "c", "-c", "c.toml") as second,
    ):
        until(lambda: statuses() == ["online"] * 4)
        with subscribe(port) as published:
            second.finish(getattr(signal, ending))
            until(lambda: ("whatmoved/status", "offline") in published)
        until(lambda: statuses() == ["online", "online", "offline", "offline"])
        first.finish(getattr(signal, ending))
        until(lambda: statuses() == ["offline"] * 4)


def test_a_clip_that_cannot_be_written_gets_a_line_and_fails_the_run(tmp_path):
    content = write_video(tmp_path / "a.ts", scene(4, moving=[(2, 3)])).read_bytes()
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "standard-input").write_text("a file in the folder's place")
    lines = piped(tmp_path, content, "--clips", "-o", "out")
    (lost,) = lines.of("clip_lost")
    assert lost["event"] == lines.first("event_ended")["id"] and "cannot write" in lost["cause"]
    assert lines.status == 1 and not lines.of("clip")
    assert lines.errors.endswith("whatmoved: 1 of the clips could not be written\n")


def test_old_clips_make_way_for_a_new_one(tmp_path):
    content = write_video(tmp_path / "a.ts", scene(4, moving=[(2, 3)])).read_bytes()
    old = tmp_path / "out" / "standard-input" / "2025-03-31_10-00-00_event-1.mp4"
    old.parent.mkdir(parents=True)
    old.write_bytes(bytes(999_999))
    lines = piped(tmp_path, content, "--clips", "-o", "out", "--clips-max-size", "1MB")
    assert list(old.parent.iterdir()) == [Path(lines.first("clip")["path"])]


def test_options_override_a_cameras_own_table(tmp_path):
    content = write_video(tmp_path / "a.ts", scene(4, moving=[(2, 3)])).read_bytes()
    table = 'name = "a"\nurl = "-"\nzones = ["own=0,0,9,9"]\nlines = ["kept=80,0,80,120"]'
    (tmp_path / "c.toml").write_text(f"[[cameras]]\n{table}")
    lines = piped(tmp_path, content, "-c", "c.toml", "--zone", "given=0,0,160,120", source="a")
    assert lines.first("connected")["zones"] == ["given"]
    assert list(lines.first("stopped")["counts"]) == ["kept"]


@needs_signals
def test_sigterm_ends_a_wait_for_standard_input(tmp_path):
    with Watching(tmp_path, "-", "-o", "out", stdin=subprocess.PIPE) as lines, lines.process.stdin:
        until((tmp_path / "out" / "watch.jsonl").exists)
        assert (lines.finish(signal.SIGTERM), lines.errors) == (0, "")


@needs_signals
def test_a_closed_pipe_ends_it_quietly_though_nothing_moves(rtsp_server, footage):
    url, pipe = f"rtsp://{rtsp_server}/cam-pipe", subprocess.PIPE
    command = [sys.executable, "-m", "whatmoved", "watch", url]
    with (
        Publisher(url, footage.still),
        subprocess.Popen(command, stdout=pipe, stderr=pipe) as watch,
    ):
        try:
            assert b"connected" in watch.stdout.readline()
            watch.stdout.close()
            assert (watch.wait(PATIENCE), watch.stderr.read()) == (0, b"")
        finally:
            watch.kill()


@pytest.mark.parametrize(
    "arguments",
    [
        ["watch", "admin:hunter2@127.0.0.1/live"],
        ["watch", "rtps://admin:hunter2@127.0.0.1/live"],
        ["watch", "-", "--mqtt", "http://admin:hunter2@127.0.0.1"],
        ["watch", "--config", "rtsp://admin:hunter2@127.0.0.1/live"],
        ["watch", "-", "--timeout", "rtsp://admin:hunter2@127.0.0.1/live"],
        ["scan", "rtsp://admin:hunter2@127.0.0.1/live"],
        ["compare", "rtsp://admin:hunter2@127.0.0.1/live"],
        ["rtsp://admin:hunter2@127.0.0.1/live"],
        *(
            [*command, typed]
            for command in ([], ["watch"], ["scan"], ["view"], ["compare"], ["watch", "-c"])
            for typed in (
                "admin:hunter2@127.0.0.1/live",
                "rtsp//admin:hunter2@127.0.0.1/live",
                r"rtsp:\\admin:hunter2@127.0.0.1\live",
                "127.0.0.1/video.cgi?user=admin&pwd=hunter2",
            )
        ),
    ],
)
def test_wrong_usage_is_one_line_without_the_password(arguments, capsys):
    assert run(arguments) in (1, 2)
    output, errors = capsys.readouterr()
    assert (output, errors.count("\n")) == ("", 1)
    assert "hunter2" not in errors
