import os
from datetime import timedelta
from time import time

from whatmoved.live.retention import Retention


def clip(folder, days_old, name=None, size=100):
    path = folder / (name or f"2025-03-31_10-00-00_event-{days_old}.mp4")
    folder.mkdir(exist_ok=True)
    path.write_bytes(bytes(size))
    os.utime(path, (time() - days_old * 86400,) * 2)
    return path


def test_each_camera_keeps_its_clips_for_its_own_time_and_other_files_stay(tmp_path):
    gate, yard = tmp_path / "gate", tmp_path / "yard"
    names = ["evidence.mp4", "2025-03-31_10-00-00_event-1.mp4.partial"]
    kept = [clip(gate, 1), clip(yard, 9), *(clip(gate, 9, name) for name in names)]
    clip(gate, 3), clip(gate, 4, "2025-03-31_10-00-00_event-4_door~2.mkv")
    Retention({gate: timedelta(2), yard: None, tmp_path / "new": timedelta(1)}, None).enforce()
    assert sorted(tmp_path.glob("*/*")) == sorted(kept)


def test_the_oldest_of_all_cameras_go_first_and_the_newest_always_stays(tmp_path):
    gate, yard = tmp_path / "gate", tmp_path / "yard"
    clips = [clip(gate, 1), clip(yard, 2), clip(gate, 3), clip(yard, 4)]
    for limit, left in [(400, 4), (399, 3), (200, 2), (1, 1)]:
        Retention({gate: None, yard: None}, limit).enforce()
        assert sorted(tmp_path.glob("*/*")) == sorted(clips[:left])
