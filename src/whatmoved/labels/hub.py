"""Object detectors that transformers loads, by hub name or from a folder."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from whatmoved.errors import InputError, SettingsError
from whatmoved.extras import missing_extra
from whatmoved.labels import is_installed
from whatmoved.records.picture import Image
from whatmoved.settings.labels import DEFAULT_MODEL, Answer

_SOFTMAX_ODDS = 12
"""DETR's softmax gives these odds where detectors with sigmoid scores give even ones."""
_BATCH_PIXELS = 2_000_000
_TIMEOUT = 10

log = logging.getLogger("whatmoved")


class HubModel:
    """A pretrained detector as a `labels` callable. It runs on a GPU where there is one.

    Args:
        resize: Bring every picture to the size that the model was trained at. The default does so
            only for models that need it: DETR takes any size, and small pictures cost it far less.

    Raises:
        SettingsError: The extra is not installed, or the name is no detector's.
        InputError: The model cannot be downloaded.
    """

    def __init__(self, name: str = DEFAULT_MODEL, *, resize: bool = False) -> None:
        if not is_installed():
            raise SettingsError(missing_extra("labels", "labels"))
        if Path(name).is_file():
            raise SettingsError(
                f"labels: {name} is a file: give the folder of a transformers model, or in Python"
                " a function that runs it"
            )
        import torch

        with _quietly():
            self._processor, network = _load(name)
        self.device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._network = network.to(self.device, memory_format=torch.channels_last).eval()
        self._resize = resize or network.config.model_type != "detr"
        self._lock = Lock()  # Cameras share one model.

    def __call__(self, image: Image) -> Answer:
        """What is in a BGR picture."""
        return self.batch([image])[0]

    def batch(self, images: Sequence[Image]) -> list[Answer]:
        """The same for several. A GPU takes them together; on a CPU the padding would cost more."""
        largest = max((max(image.shape[:2]) for image in images), default=1)
        count = 1 if self.device == "cpu" else max(_BATCH_PIXELS // largest**2, 1)
        with self._lock:
            groups = (images[first : first + count] for first in range(0, len(images), count))
            return [answer for group in groups for answer in self._run(group)]

    def _run(self, images: Sequence[Image]) -> list[Answer]:
        import torch

        rgb = [np.ascontiguousarray(image[..., ::-1]) for image in images]
        options = {"do_resize": self._resize, "input_data_format": "channels_last"}
        inputs = self._processor(images=rgb, return_tensors="pt", device=self.device, **options)
        with torch.inference_mode():
            outputs = self._network(**inputs.to(self.device, self._network.dtype))
            found = self._processor.post_process_object_detection(
                outputs, threshold=0.1, target_sizes=[image.shape[:2] for image in images]
            )
        config = self._network.config
        odds = _SOFTMAX_ODDS if outputs.logits.shape[-1] > config.num_labels else 1
        tables = ((each[key].tolist() for key in ("boxes", "labels", "scores")) for each in found)
        rows = (zip(*columns, strict=True) for columns in tables)
        return [
            [(box, config.id2label[at], s / (s + odds * (1 - s))) for box, at, s in each]
            for each in rows
        ]


def _load(name: str) -> tuple[Any, Any]:
    """The processor and the network. A model that is on this machine needs no connection."""
    try:
        return _read(name, local_files_only=True)
    except Exception as error:  # Each file format and architecture has errors of its own.
        if Path(name).is_dir() or not isinstance(error, OSError):
            raise SettingsError(f"labels: cannot load {name}: {_cause(error)}") from None
    _announce(name)
    try:
        return _read(name, local_files_only=False)
    except Exception as error:
        raise InputError(f"labels: cannot get {name}: {_cause(error)}") from None


def _announce(name: str) -> None:
    """Say what will be downloaded, or why it cannot be, without the libraries' long retries."""
    from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_url

    def size_of(file: str) -> int | None:
        size: int | None = get_hf_file_metadata(hf_hub_url(name, file), timeout=_TIMEOUT).size
        return size

    hub, size = constants.ENDPOINT, None
    try:
        size_of("config.json")
    except errors.HFValidationError:
        raise SettingsError(f"labels: there is no folder {name}") from None
    except Exception as error:
        if getattr(getattr(error, "response", None), "status_code", 0) in (401, 403, 404):
            raise SettingsError(f"labels: {name} is no folder, and no model on {hub}") from None
        raise InputError(
            f"labels: cannot download {name} from {hub} ({_cause(error)}): connect once, or give"
            " a folder that holds the model"
        ) from None
    with suppress(Exception):  # Its weights may be in other files.
        size = size_of("model.safetensors")
    what = f"{name} ({size / 1e6:.0f} MB)" if size else name
    log.warning("downloading %s from %s to %s", what, hub, constants.HF_HUB_CACHE)


def _read(name: str, *, local_files_only: bool) -> tuple[Any, Any]:
    from transformers import AutoImageProcessor, AutoModelForObjectDetection

    options = {"local_files_only": local_files_only, "trust_remote_code": False}
    network, facts = AutoModelForObjectDetection.from_pretrained(
        name, output_loading_info=True, **options
    )
    if missing := facts["missing_keys"]:  # They would be filled in at random.
        raise ValueError(f"it is no trained object detector, as it lacks {min(missing)}")
    return AutoImageProcessor.from_pretrained(name, **options), network


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


@contextmanager
def _quietly() -> Iterator[None]:
    """Hold back the libraries' tables of weights, retry notices and loading bars."""
    from transformers.utils import logging as theirs

    loggers = [logging.getLogger(name) for name in ("transformers", "huggingface_hub")]
    levels, had_bars = [each.level for each in loggers], theirs.is_progress_bar_enabled()
    theirs.disable_progress_bar()
    for each in loggers:
        each.setLevel(logging.ERROR)
    try:
        yield
    finally:
        for each, level in zip(loggers, levels, strict=True):
            each.setLevel(level)
        if had_bars:
            theirs.enable_progress_bar()
