"""Real servers on loopback, and cameras that publish packets encoded beforehand."""

import getpass
import json
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from types import SimpleNamespace

import av
import cv2

from tests.support.videos import backdrop, scene, write_video

PATIENCE = 60
PASSWORD = "hun@ter#2$"


def camera_footage(folder):
    def encode(name, frames):
        options = {"bf": "0", "x264-params": "repeat-headers=1"}
        path = folder / f"{name}.mp4"
        return write_video(path, frames, fps=20, gop=10, options=options, audio="aac")

    return SimpleNamespace(
        still=encode("still", scene(0.5, fps=20)),
        busy=encode("busy", scene(1.5, fps=20, moving=[(0, 1.5)])),
        larger=encode("larger", [cv2.resize(backdrop(), (320, 240))] * 10),
    )


class Collector(list):
    """Gathers what an iterator yields, on a thread."""

    def __init__(self, items):
        self.thread = threading.Thread(target=self._run, args=(items,), daemon=True)
        self.thread.start()

    def _run(self, items):
        for item in items:
            self.append(item)

    def more(self, number):
        wanted = len(self) + number
        until(lambda: len(self) >= wanted, f"{number} more")


def until(condition, what="the condition"):
    """Wait for something to become true, and return it."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _server(command, port, folder):
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as process:
        try:
            until(lambda: process.poll() is not None or _listens(port), command[0])
            assert process.poll() is None, f"{command[0]} did not start"
            yield process
        finally:
            process.kill()


@contextmanager
def mediamtx(
    program,
    folder,
    password=PASSWORD,
    *,
    port=None,
    tls=None,
    paths="all_others",
    transport="tcp",
    login="basic",
):
    """Yield `127.0.0.1:PORT` of an RTSP server. Paths under `private` are read by `admin` only.

    Args:
        tls: A second port, and the certificate that it shows.
    """
    port, config, secure = port or free_port(), folder / "mediamtx.yml", ""
    even = port - port % 2
    if tls:
        secure = f"rtspEncryption: optional\nrtspsAddress: 127.0.0.1:{tls[0]}\n"
        secure += f"rtspServerCert: {tls[1].path}\nrtspServerKey: {tls[1].key}"
    config.write_text(f"""{secure}
rtspAddress: 127.0.0.1:{port}
rtspTransports: [{transport}]
rtspAuthMethods: [{login}]
rtpAddress: 127.0.0.1:{even}
rtcpAddress: 127.0.0.1:{even + 1}
rtmp: false
hls: false
webrtc: false
srt: false
readTimeout: 120s
authInternalUsers:
- user: any
  permissions: [{{action: publish}}, {{action: read, path: "~^cam"}}]
- user: admin
  pass: "{password}"
  permissions: [{{action: read}}]
paths:
  {paths}:
""")
    with _server([program, str(config)], port, folder):
        yield f"127.0.0.1:{port}"


@contextmanager
def mosquitto(program, folder, port, tls=None):
    config, text = folder / "mosquitto.conf", "allow_anonymous true\npersistence false\n"
    if tls:  # Started by root, it would become a user who cannot read the key.
        text += f"user {getpass.getuser()}\nlistener {tls[0]} 127.0.0.1\n"
        text += f"certfile {tls[1].path}\nkeyfile {tls[1].key}\n"
    config.write_text(f"{text}listener {port} 127.0.0.1\n")
    with _server([program, "-c", str(config)], port, folder) as process:
        yield process


class Publisher:
    """Sends a file's packets in real time, over and over, while in a `with` block.

    Attributes:
        file: What to send from the next round on; all files must be encoded alike.
        flowing: Clear it to stall, with the connection left open.
        rounds: The file and the wall-clock time at which each round began.
    """

    def __init__(self, target, file, form="rtsp", transport="tcp"):
        self.target, self.file, self.form, self._transport = target, file, form, transport
        self.rounds, self.sent, self._once = [], 0, []
        self.flowing, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self.flowing.set()
        self._thread.start()
        until(lambda: self.sent, "the publisher")
        return self

    def __exit__(self, *exception):
        self._stopped.set()
        self._thread.join(PATIENCE)

    def play_once(self, file):
        """Send another file for the next round alone."""
        self._once.append(file)

    def _run(self):
        options = {"flush_packets": "1", "max_interleave_delta": "1"}
        options["rtsp_transport"] = self._transport
        with (
            suppress(BrokenPipeError, ConnectionError),
            av.open(self.target, "w", self.form, options=options) as output,
        ):
            with av.open(str(self.file)) as first:
                streams = [output.add_stream_from_template(s, opaque=True) for s in first.streams]
            output.start_encoding()
            began, wall, offset = time.monotonic(), time.time(), Fraction(0)
            while not self._stopped.is_set():
                file = self._once.pop(0) if self._once else self.file
                self.rounds.append((file, wall + float(offset)))
                offset += self._send(file, output, streams, began, offset)

    def _send(self, file, output, streams, began, offset):
        with av.open(str(file)) as source:
            for packet in source.demux():
                is_audio = packet.stream.type == "audio"
                if packet.dts is None or (is_audio and packet.dts < 0):
                    continue
                tick = Fraction(packet.time_base.numerator, packet.time_base.denominator)
                packet.pts += round(offset / tick)
                packet.dts += round(offset / tick)
                if self._stopped.wait(began + float(packet.dts * tick) - time.monotonic()):
                    break
                if self.flowing.is_set():
                    packet.stream = streams[packet.stream_index]
                    output.mux(packet)
                    self.sent += 1
            video = source.streams.video[0]
            return Fraction(round(video.duration * float(video.time_base) * 1000), 1000)


@contextmanager
def http_server(handle, certificate=None):
    """Yield `127.0.0.1:PORT` of a server that passes each request's handler to `handle`."""

    class Handler(BaseHTTPRequestHandler):
        def handle(self):
            with suppress(ConnectionError, ssl.SSLError):
                super().handle()

        def do_GET(self):
            handle(self)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def send_mjpeg(request, jpeg, *, frames=None, fps=10):
    """Answer as an MJPEG camera does."""
    request.send_response(200)
    request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
    request.end_headers()
    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
    for _ in count() if frames is None else range(frames):
        request.wfile.write(head + jpeg + b"\r\n")
        time.sleep(1 / fps)


@contextmanager
def subscribe(port):
    """Yield a list that grows by `(topic, text)` for all that a broker sends."""
    from paho.mqtt.client import CallbackAPIVersion, Client

    messages, client = [], Client(CallbackAPIVersion.VERSION2)
    client.on_message = lambda _, __, got: messages.append((got.topic, got.payload.decode()))
    client.connect("127.0.0.1", port)
    client.loop_start()
    try:
        client.subscribe("#")
        client.publish("ready", "")  # It comes back after all that is retained.
        until(lambda: ("ready", "") in messages, "the subscription")
        messages.remove(("ready", ""))
        yield messages
    finally:
        client.disconnect()
        client.loop_stop()


def retained(port):
    with subscribe(port) as messages:
        return dict(messages)


class Watching(Collector):
    """A running `whatmoved watch`, as the list of lines that it has printed."""

    def __init__(self, folder, *arguments, stdin=subprocess.DEVNULL):
        self._errors = folder / "errors.txt"
        command = [sys.executable, "-m", "whatmoved", "watch", *map(str, arguments)]
        with self._errors.open("wb") as errors:
            self.process = subprocess.Popen(
                command, cwd=folder, stdin=stdin, stdout=subprocess.PIPE, stderr=errors
            )
        super().__init__(json.loads(line) | {"seen": time.time()} for line in self.process.stdout)

    @property
    def errors(self):
        return self._errors.read_text()

    def of(self, kind, **fields):
        return [line for line in self if line.items() >= (fields | {"kind": kind}).items()]

    def first(self, kind, **fields):
        """Wait for such a line."""
        until(lambda: self.of(kind, **fields) or not self.thread.is_alive(), kind)
        assert self.of(kind, **fields), self.errors
        return self.of(kind, **fields)[0]

    def finish(self, signal=None):
        """Wait for the end, and return the exit status."""
        if signal:
            self.process.send_signal(signal)
        self.thread.join(PATIENCE)
        return self.process.wait(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.finish()
        self.process.stdout.close()
