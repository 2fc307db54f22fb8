"""Scanning many inputs: on this machine's cores, or on a Dask cluster."""

from whatmoved.batch.jobs import Failure
from whatmoved.batch.run import scan_batch

__all__ = ["Failure", "scan_batch"]
