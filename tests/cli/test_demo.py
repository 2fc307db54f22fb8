from dataclasses import replace

import whatmoved as wm
from tests.support.scans import run_command
from whatmoved.demo import checks


def test_the_demo_finds_its_known_answers_and_would_notice_wrong_ones(tmp_path, capsys):
    ran = run_command(capsys, "demo", "-o", tmp_path)
    assert ran.status == 0, ran.out
    result = wm.load_result(tmp_path / "demo-street")
    assert result.counts["road"] == {"forward": 3, "backward": 2}
    for name in ("annotated.mp4", "report.html"):
        assert str(result.folder / name) in ran.out
        assert (result.folder / name).exists()

    late = [replace(event, start=event.start + 1) for event in result.events]
    counts = {line: {"forward": 0, "backward": 0} for line in result.counts}
    wrong = replace(result, events=late, counts=counts, track_count=8)
    assert not any(check.is_right for check in checks(wrong))
