import time
import traceback
from base64 import b64encode
from datetime import UTC, datetime
from itertools import islice, pairwise
from urllib.parse import parse_qs, urlsplit

import av.logging
import cv2
import pytest

import whatmoved as wm
from tests.support import programs
from tests.support.streams import (
    PASSWORD,
    Collector,
    Publisher,
    free_port,
    http_server,
    mediamtx,
    send_mjpeg,
    until,
)
from tests.support.videos import SIZE, backdrop, scene, write_video
from whatmoved.errors import InputError, SettingsError
from whatmoved.video.stream import LiveStream, inputs
from whatmoved.video.stream.clip import LiveClip
from whatmoved.video.stream.receiver import Receiver

JPEG = cv2.imencode(".jpg", backdrop())[1].tobytes()


def open_live(source, **settings):
    return LiveStream(source, wm.Settings(**settings)).open()


def connection_notices(stream):
    kinds = []
    stream.on_notice = lambda notice: notice.kind in ("lost", "back") and kinds.append(notice.kind)
    return kinds


def test_a_camera_leaves_and_comes_back_at_another_size(rtsp_server, footage):
    url = f"rtsp://{rtsp_server}/cam-leaves"
    with Publisher(url, footage.still):
        stream = open_live(url)
        notices, frames = connection_notices(stream), Collector(stream.frames())
        frames.more(5)
    with stream:
        until(lambda: notices)
        before = len(frames)
        assert not stream.connected
        until(lambda: "no stream" in stream._receiver.cause, "a refused attempt")
        with Publisher(url, footage.larger):
            frames.more(5)
            assert (notices, stream.connected) == (["lost", "back"], True)
            stream.stop()
    assert frames[before].after_gap
    assert {frame.picture.array().shape for frame in frames} == {(SIZE[1], SIZE[0], 3)}
    assert all(a.time < b.time and a.index < b.index for a, b in pairwise(frames))
    assert any("changes to 320×240" in warning for warning in stream.warnings)
    until(lambda: not frames.thread.is_alive() and not stream._receiver.thread.is_alive())


def test_a_stall_is_one_loss(rtsp_server, footage):
    url = f"rtsp://{rtsp_server}/cam-stalls"
    with Publisher(url, footage.still) as camera, open_live(url, timeout=2, wait=60) as stream:
        notices, frames = connection_notices(stream), Collector(stream.frames())
        frames.more(3)
        camera.flowing.clear()
        until(lambda: notices)
        camera.flowing.set()
        frames.more(3)
        assert notices == ["lost", "back"]


def test_a_stall_ends_the_connection_at_the_first_read_that_times_out(
    rtsp_server, footage, monkeypatch
):
    url, demux, waits = f"rtsp://{rtsp_server}/cam-stalls-once", Receiver._demux, []

    def counting(self, container):
        packets = demux(self, container)
        while True:
            began = time.monotonic()
            try:
                packet = next(packets)
            finally:
                waits.append(time.monotonic() - began)
            yield packet

    monkeypatch.setattr(Receiver, "_demux", counting)
    with Publisher(url, footage.still) as camera, open_live(url, timeout=2, wait=60) as stream:
        frames = Collector(stream.frames())
        frames.more(3)
        waits.clear()
        camera.flowing.clear()
        until(lambda: stream.warnings and "lost: no video arrived" in stream.warnings[-1])
        assert sum(wait >= 2 for wait in waits) == 1


def test_a_login_that_is_refused_during_an_outage_is_named(tmp_path, footage):
    program, port = programs.require("mediamtx"), free_port()
    with (
        mediamtx(program, tmp_path, port=port) as server,
        Publisher(f"rtsp://{server}/private", footage.still),
    ):
        stream = open_live(f"rtsp://admin:{PASSWORD}@{server}/private")
        notices, _ = connection_notices(stream), Collector(stream.frames())
    with stream, mediamtx(program, tmp_path, "changed", port=port):
        until(lambda: "cannot reconnect: the user name or password was refused" in stream.warnings)
    assert notices == ["lost"]
    assert len(set(stream.warnings)) == len(stream.warnings)


def test_a_path_that_the_server_does_not_know_is_named(tmp_path):
    """Without a rule for all other paths, MediaMTX answers 400, as many cameras do."""
    with (
        mediamtx(programs.require("mediamtx"), tmp_path, paths="cam") as server,
        pytest.raises(InputError, match=r"\(400\): check the path"),
    ):
        open_live(f"rtsp://{server}/camera", wait=0)


def test_watch_raises_no_event_for_a_break_and_finds_what_follows(rtsp_server, footage):
    url, happenings = f"rtsp://{rtsp_server}/cam-library", []
    with Publisher(url, footage.still):
        watching = wm.watch(url, on_happening=happenings.append)
        assert len(list(islice(watching, 20))) == 20
    with Publisher(url, footage.larger):
        list(islice(watching, 30))
    assert happenings == []
    with Publisher(url, footage.still) as camera:
        list(islice(watching, 20))
        assert happenings == []
        camera.file = footage.busy
        until(lambda: next(watching) and "event_started" in [each.kind for each in happenings])
    watching.close()


def test_attempts_back_off_and_tell_of_one_loss(monkeypatch):
    requests, pauses = [], []

    def camera(request):
        requests.append(request)
        send_mjpeg(request, JPEG) if len(requests) > 8 else request.send_error(503)

    def pause(seconds):
        pauses.append(seconds)
        until(lambda: notices)

    with http_server(camera) as server:
        stream = LiveStream(f"http://{server}/video", wm.Settings(wait=60))
        monkeypatch.setattr(stream._receiver.stopped, "wait", pause)
        notices = connection_notices(stream)
        with stream.open():
            assert notices == ["lost", "back"]
            assert pauses == [0.25, 0.5, 1, 2, 4, 8, 8, 8]


def test_mjpeg_is_timed_by_its_arrival_and_not_by_ffmpegs_guess():
    before = datetime.now(UTC)
    with (
        http_server(lambda request: send_mjpeg(request, JPEG, fps=5)) as server,
        open_live(f"http://{server}/video") as stream,
    ):
        *_, last = islice(stream.frames(), 8)
    assert last.time > 2 * last.index / 25
    assert before <= stream.started_at <= datetime.now(UTC)


def test_a_slow_reader_gets_recent_frames_and_the_rest_are_counted(rtsp_server, footage):
    url = f"rtsp://{rtsp_server}/cam-slow"
    with Publisher(url, footage.still), open_live(url) as stream:
        notices = []
        stream.on_notice = notices.append
        for given, frame in enumerate(stream.frames(), 1):
            assert given + stream.dropped == frame.index + 1
            assert not frame.after_gap, "a detector would take each frame for a new start"
            assert given < 200
            if stream.dropped > 40:
                break
            time.sleep(0.25)
    assert [notice.kind for notice in notices] == ["dropped"]


@pytest.fixture
def everything_logged(caplog, capfd, footage):
    def read():
        av.open(str(footage.still)).close()
        assert footage.still.name in caplog.text, "FFmpeg's log should be on"
        return caplog.text + "".join(capfd.readouterr())

    caplog.set_level(1, "libav")
    av.logging.set_level(av.logging.TRACE)
    yield read
    av.logging.set_level(None)


def test_an_rtsp_password_works_as_typed_and_is_never_shown(
    rtsp_server, footage, everything_logged
):
    with Publisher(f"rtsp://{rtsp_server}/private", footage.still):
        with open_live(f"rtsp://admin:{PASSWORD}@{rtsp_server}/private") as stream:
            assert next(stream.frames()).picture.size == SIZE
        wrong = f"rtsp://admin:hun/ter@{rtsp_server}/private"
        with pytest.raises(InputError, match="password was refused") as caught:
            next(wm.watch(wrong))
    assert caught.value.__context__ is None and caught.value.__cause__ is None
    shown = [stream, vars(stream), traceback.format_exception(caught.value), everything_logged()]
    assert not any(part in repr(shown) for part in ("hun@", "hun%", "hun/", "YWRtaW46aHVu"))


def test_http_passwords_arrive_whole_and_are_never_shown(everything_logged):
    password, seen = "hun@ter/2 ?#é", []
    login = "Basic " + b64encode(f"admin:{password}".encode()).decode()

    def camera(request):
        seen.append(parse_qs(urlsplit(request.path).query)["pwd"])
        if request.headers["Authorization"] == login:
            return send_mjpeg(request, JPEG, frames=3)
        request.send_response(401)
        request.send_header("WWW-Authenticate", 'Basic realm="camera"')
        request.end_headers()

    with (
        http_server(camera) as server,
        open_live(f"http://admin:{password}@{server}/video?pwd={password}") as stream,
    ):
        assert len(list(islice(stream.frames(), 5))) == 5
    assert seen[0] == [password]
    shown = repr([stream, stream.warnings, everything_logged()])
    assert "lost" in shown
    assert not any(part in shown for part in ("hun@", "hun%", login[6:]))


def test_a_camera_that_never_answers_is_an_error_that_names_the_cause():
    url = f"rtsp://admin:hunter2@127.0.0.1:{free_port()}/live"
    # Wine's WSAPoll does not report a refusal.
    cause = "operation timed out" if programs.UNDER_WINE else "connection refused"
    with pytest.raises(InputError, match=rf"^rtsp://127.0.0.1:\d+/live: {cause}$"):
        open_live(url, wait=0, timeout=1 if programs.UNDER_WINE else 5)
    with pytest.raises(SettingsError, match="for streams, use watch") as caught:
        wm.scan(url)
    assert "hunter2" not in str(caught.value)


def serving(content):
    def handle(request):
        request.send_response(200)
        request.send_header("Content-Length", str(len(content)))
        request.end_headers()
        request.wfile.write(content)

    return http_server(handle)


def test_a_file_behind_a_url_is_read_once_and_whole(tmp_path):
    options = {"movflags": "faststart"}
    path = write_video(tmp_path / "a.mp4", scene(6, noise=3), container_options=options)
    with serving(path.read_bytes()) as server, open_live(f"http://{server}/a.mp4") as stream:
        times = [frame.time for frame in stream.frames()]
    assert times == pytest.approx([n / 25 for n in range(150)], abs=1e-4)
    cut = path.read_bytes()[: path.stat().st_size // 2]
    with (
        serving(cut) as server,
        open_live(f"http://{server}/a.mp4") as stream,
        pytest.raises(InputError, match="cut off"),
    ):
        list(stream.frames())


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"<html>Log in</html>" * 9, "not a video"), (JPEG, "one picture")],
    ids=["page", "snapshot"],
)
def test_a_url_that_is_no_stream_is_named(content, cause):
    with serving(content) as server, pytest.raises(InputError, match=cause):
        open_live(f"http://{server}/", wait=0)


def test_a_webcam_is_read_through_its_driver(tmp_path, monkeypatch):
    """A file of raw frames stands in for the hardware, and refuses the preferred option."""
    path = write_video(
        tmp_path / "a.avi", scene(1, size=(64, 48)), codec="rawvideo", pix_fmt="yuyv422"
    )
    driver = "avi", str(path), {"probesize": "wrong"}
    monkeypatch.setattr(inputs.Webcam, "_driver", lambda self: driver)
    assert [moment.frame.shape for moment in islice(wm.watch(0), 3)] == [(48, 64, 3)] * 3


def test_a_missing_webcam_is_named(tmp_path):
    with pytest.raises(InputError, match="webcam"):
        open_live(str(tmp_path / "video9") if tmp_path.root == "/" else 999)


@pytest.mark.parametrize(("codec", "gop"), [("libx264", 8), ("libx264", 40), ("libx265", 20)])
def test_clips_of_reordered_frames_play_evenly(rtsp_server, tmp_path, codec, gop):
    url, clips = f"rtsp://{rtsp_server}/cam-{codec}-{gop}", []
    path = write_video(tmp_path / "a.mp4", scene(2, fps=20), fps=20, gop=gop, codec=codec)
    with Publisher(url, path), LiveStream(url, wm.Settings(), keep=9).open() as stream:
        told = {"on_done": clips.append, "on_lost": clips.append}
        clip = LiveClip(stream.buffer, 0, path_at=lambda time: tmp_path / "clip.mp4", **told)
        clip.extend(1, final=True)
        until(lambda: clips)
    with av.open(str(clips[0].path)) as container:
        times = [frame.time for frame in container.decode(video=0)]
    assert times[:20] == pytest.approx([n / 20 for n in range(20)], abs=0.005)
