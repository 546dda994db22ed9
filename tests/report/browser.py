"""Headless Chromium."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


def browse(html, *flags):
    """Open a page with ``flags`` such as ``--screenshot=...``, and return what Chromium prints."""
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (page := Path(folder, "page.html")).write_text(html, "utf-8")
        start = [CHROMIUM, "--headless", *_QUIET.split(), "--disable-sync", *["--no-sandbox"] * root]
        command = [*start, "--hide-scrollbars", f"--user-data-dir={folder}/profile", *flags, page.as_uri()]
        return subprocess.run(command, capture_output=True, check=True, timeout=180).stdout.decode()
