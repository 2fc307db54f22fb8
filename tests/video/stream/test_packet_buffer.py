import random
from itertools import pairwise
from threading import Thread
from time import monotonic

import av
import pytest

from tests.support.streams import until
from whatmoved.video.stream import clip as clip_module
from whatmoved.video.stream import clocks, packet_buffer
from whatmoved.video.stream.clip import LiveClip
from whatmoved.video.stream.clocks import TIME_BASE, StreamClock
from whatmoved.video.stream.packet_buffer import BufferedPacket, PacketBuffer

LIMIT = 200_000


@pytest.fixture
def make_buffer(footage, monkeypatch):
    monkeypatch.setattr(packet_buffer, "MAX_BYTES", LIMIT)
    with av.open(str(footage.still)) as container:
        yield lambda **options: PacketBuffer(container.streams.video[0], None, **options)


def entry(number, *, gop=10, arrival=None):
    packet = av.Packet(1000)
    packet.is_keyframe = number % gop == 0
    return BufferedPacket(packet, number / 10, arrival or monotonic(), number, True)


def held(buffer):
    return [each.frame for each in buffer._entries.values()]


@pytest.mark.parametrize("gop", [1, 10, 10**9])
def test_memory_is_bounded_when_nobody_reads(make_buffer, gop):
    buffer = make_buffer(can_wait=False, keep=0)
    for number in range(1000):
        buffer.put(entry(number, gop=gop))
    assert 0 < len(held(buffer)) * 1000 <= LIMIT
    assert buffer.take(buffer.analysis).frame == held(buffer)[0] > 800


def test_only_the_pre_roll_stays_behind_the_reader(make_buffer):
    buffer = make_buffer(can_wait=False, keep=2.5)
    for number in range(500):
        buffer.put(entry(number))
        buffer.take(buffer.analysis)
    assert held(buffer) == list(range(470, 500))
    assert buffer.take(buffer.cursor_at(48.5)).frame == 480


def test_a_late_reader_skips_to_the_last_late_keyframe(make_buffer):
    buffer = make_buffer(can_wait=False, keep=0)
    for number in range(50):
        buffer.put(entry(number, arrival=monotonic() + (-100 if number < 35 else 100)))
    buffer.catch_up(buffer.analysis)
    assert buffer.take(buffer.analysis).frame == 30


@pytest.mark.parametrize(("speed", "is_late"), [(1, True), (3, False), (0.5, False)])
def test_a_pipe_loses_frames_only_if_it_runs_in_real_time(make_buffer, speed, is_late):
    buffer, began = make_buffer(can_wait=True, keep=0), monotonic() - 100
    for number in range(40):
        buffer.put(entry(number, arrival=began + number / 10 / speed))
    assert buffer.is_late(buffer.take(buffer.analysis)) == is_late


def test_a_recording_waits_for_its_reader_and_keeps_the_pre_roll(make_buffer):
    buffer = make_buffer(can_wait=True, keep=2)
    Thread(target=lambda: [buffer.put(entry(n)) for n in range(600)], daemon=True).start()
    until(lambda: buffer._has_waited)
    assert [buffer.take(buffer.analysis).frame for _ in range(300)] == list(range(300))
    assert buffer.take(buffer.cursor_at(28)).frame == 280
    buffer.end("stopped")


def test_a_long_clip_goes_on_in_new_files_without_losing_a_frame(footage, tmp_path, monkeypatch):
    monkeypatch.setattr(clip_module, "LONGEST_PART", 0.4)
    parts, warnings = [], []
    with av.open(str(footage.busy)) as container:
        buffer = PacketBuffer(container.streams.video[0], None, can_wait=True, keep=9)
        for number, packet in enumerate(p for p in container.demux(video=0) if p.size):
            buffer.put(BufferedPacket(packet, number / 20, monotonic(), number, True))
    buffer.end("stopped")

    def record(folder):
        told = {"on_done": parts.append, "on_lost": warnings.append}
        clip = LiveClip(buffer, 0, path_at=lambda time: folder / f"{time}.mp4", **told)
        clip.extend(99, final=True)
        clip.thread.join()

    record(tmp_path)
    assert [part.start for part in parts] == [0, 0.5, 1]
    for part in parts:
        with av.open(str(part.path)) as container:
            assert len(list(container.decode(video=0))) == 10
    record(parts[0].path / "not a folder")
    assert len(warnings) == 1 and "cannot write" in warnings[0]


def has_pts(seconds):
    packet = av.Packet(1)
    packet.time_base = TIME_BASE
    packet.pts = packet.dts = None if seconds is None else round(seconds / TIME_BASE)
    return packet


def test_times_follow_real_time_whatever_the_timestamps_do():
    rng, clock, offset, times = random.Random(0), StreamClock(), 5000.0, []
    clock.connect(10, has_pts=True, trusted=False)
    for number in range(2000):
        fault = rng.random()
        offset += rng.choice([-1, 1]) * rng.uniform(3, 4000) if fault < 0.02 else 0
        packet = has_pts(None if fault > 0.98 else offset + number / 10)
        times.append(clock.place_video(packet, 77 + number / 10))
    assert [b - a for a, b in pairwise(times)] == pytest.approx([0.1] * 1999, abs=1e-3)


def test_the_time_of_day_stays_true_when_a_cameras_clock_drifts(monkeypatch):
    rng, clock, wall = random.Random(0), StreamClock(), 1.8e9
    clock.connect(1, has_pts=True, trusted=False)
    for second in range(10_000):
        arrival = second + rng.uniform(0, 0.4)
        monkeypatch.setattr(clocks, "wall_time", lambda now=wall + arrival: now)
        time = clock.place_video(has_pts(second * 0.999), arrival)
    assert time == pytest.approx(9989, abs=0.01)
    assert clock.started_at.timestamp() + time == pytest.approx(wall + second, abs=0.1)
