"""The HTML report: pictures gathered during a scan, and the page made from them afterwards."""
