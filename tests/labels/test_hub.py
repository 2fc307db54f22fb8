"""The real model. These tests need the extra, and download 167 MB once."""

import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

import whatmoved as wm
from benchmarks.labels import boxes_by_frame
from tests.support.scans import run_command
from tests.support.streams import free_port
from whatmoved.errors import SettingsError
from whatmoved.evaluation.tracking import read_mot, score_tracks
from whatmoved.labels import is_installed
from whatmoved.labels.hub import HubModel
from whatmoved.labels.model import load_model

if os.environ.get("WHATMOVED_REQUIRE_LABELS"):
    assert is_installed()
pytestmark = pytest.mark.skipif(not is_installed(), reason="the extra 'labels' is not installed")


def test_what_the_model_does_not_know_is_kept(parade):
    assert len(wm.scan(parade, labels=True).tracks) == 3


def test_a_crowd_is_parted(data):
    folder = data / "tracks" / "TUD-Stadtmitte"
    result = wm.scan(folder / "input.mp4", labels=True)
    scores = score_tracks(read_mot(folder / "gt.txt"), boxes_by_frame(result))
    assert scores.f1 >= 0.80 and scores.mota >= 0.65
    assert sum(track.label == "person" for track in result.tracks) >= 10


def test_stored_cars_are_named_by_the_command(data, tmp_path, capsys):
    wm.scan(
        data / "clips" / "traffic_camera.mp4", lines=["d=715,503,850,503"], end=3, output=tmp_path
    )
    assert run_command(capsys, "label", tmp_path).status == 0
    assert {each.label for each in wm.search(tmp_path).crossings} == {"car"}


def test_a_padded_batch_gives_the_answers_of_single_pictures(data):
    """As a GPU takes them."""
    image = cv2.VideoCapture(str(data / "tracks" / "TUD-Stadtmitte" / "input.mp4")).read()[1]
    model, images = load_model(wm.Settings(labels=True)), [image[50:370, 20:170], image[:400, 320:]]
    for picture, answer in zip(images, model._run(images), strict=True):
        box, name, _ = max(model(picture), key=lambda each: each[2])
        assert min(np.abs(np.subtract(box, each[0])).max() for each in answer) < 10
        assert name == "person"


def test_another_architecture_loads_from_a_folder(parade, tmp_path):
    from transformers import YolosConfig, YolosForObjectDetection, YolosImageProcessor

    sizes = {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 24}
    config = YolosConfig(**sizes, image_size=(64, 64), id2label={0: "kettle"})
    YolosForObjectDetection(config).save_pretrained(tmp_path)
    YolosImageProcessor(size={"shortest_edge": 64, "longest_edge": 96}).save_pretrained(tmp_path)
    assert {track.label for track in wm.scan(parade, labels=tmp_path).tracks} == {"other"}


def test_what_is_no_model_is_named(tmp_path):
    with pytest.raises(SettingsError, match="cannot load"):
        HubModel(str(tmp_path))
    with pytest.raises(SettingsError, match="there is no folder"):
        HubModel(str(tmp_path / "missing"))
    (tmp_path / "yolo.pt").touch()
    with pytest.raises(SettingsError, match="is a file: give the folder"):
        HubModel(str(tmp_path / "yolo.pt"))


def test_without_a_network_there_is_one_line_and_no_scan(parade, tmp_path):
    hub = f"http://127.0.0.1:{free_port()}"
    closed = {"HF_ENDPOINT": hub, "HF_HUB_CACHE": str(tmp_path / "hub"), "NO_PROXY": "127.0.0.1"}
    command = [sys.executable, "-m", "whatmoved", "scan", parade, "--labels", "-o", "out"]
    ran = subprocess.run(
        command, cwd=tmp_path, env=os.environ | closed, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stdout, len(ran.stderr.splitlines())) == (1, "", 1)
    assert f"cannot download facebook/detr-resnet-50 from {hub}" in ran.stderr
    assert not list((tmp_path / "out").glob("*/summary.json"))
