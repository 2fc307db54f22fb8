"""TLS certificates, made as cameras and the guides for brokers make them."""

import ssl
import subprocess
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from tests.support import programs


class Certificate(NamedTuple):
    path: Path
    key: Path

    @property
    def der(self):
        return ssl.PEM_cert_to_DER_cert(self.path.read_text())

    @property
    def fingerprint(self):
        return f"sha256:{sha256(self.der).hexdigest()}"


def make_certificate(folder, name, *, address=None, signer=None):
    """Self-signed unless there is a `signer`, and for no address unless one is given."""
    made, config = Certificate(folder / f"{name}.pem", folder / f"{name}.key"), folder / "req.cnf"
    config.write_text("[req]\ndistinguished_name = names\n[names]\n")
    command = [programs.require("openssl"), "req", "-x509", "-config", config, "-nodes"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    command += ["-subj", f"/CN={name}", "-out", made.path, "-keyout", made.key]
    command += ["-addext", f"basicConstraints=critical,CA:{'FALSE' if signer else 'TRUE'}"]
    if address:
        command += ["-addext", f"subjectAltName=IP:{address}"]
    if signer:
        command += ["-CA", signer.path, "-CAkey", signer.key]
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return made
