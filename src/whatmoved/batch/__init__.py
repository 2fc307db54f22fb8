"""Scanning many inputs: on this machine's cores, or on a Dask cluster."""

from whatmoved.batch.run import scan_batch
from whatmoved.records.result import Failure

__all__ = ["Failure", "scan_batch"]
