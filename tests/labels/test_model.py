import pytest

import whatmoved as wm
from tests.support.scans import run_command
from whatmoved.errors import SettingsError
from whatmoved.labels import hub, model
from whatmoved.settings.command import options_for


@pytest.mark.parametrize(
    "words",
    [
        ("scan", "{video}", "--labels", "-o", "out"),
        ("scan", "{video}", "{other}", "--only", "person", "-o", "out"),
        ("watch", "-", "--labels-model", "some/detector"),
    ],
)
def test_without_the_extra_there_is_one_line_and_no_work(
    words, parade, street, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hub, "is_installed", lambda: False)
    model._hub_model.cache_clear()
    ran = run_command(capfd, *(word.format(video=parade, other=street) for word in words))
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert "needs the extra 'labels'" in ran.err
    assert list(tmp_path.iterdir()) == []


def test_the_settings_as_people_type_them():
    assert wm.Settings.checked(labels="Yes").labels is True
    settings = wm.Settings.checked(labels="some/detector", only=["Person, bus"])
    words = " ".join(options_for(settings))
    assert words == "--labels-model some/detector --only person --only bus"
    assert [*options_for(wm.Settings(labels=True))] == ["--labels"]
    with pytest.raises(SettingsError, match="only: 'cat' is no label: use person"):
        wm.Settings.checked(only="cat")
