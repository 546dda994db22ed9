"""Take the picture of the top of a report: report.png, beside this. It needs Chromium."""

import runpy
import tempfile
from pathlib import Path

from PIL import Image

from featwise.cli import main

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    browse = runpy.run_path(str(HERE.parents[1] / "tests" / "report" / "browser.py"))["browse"]
    with tempfile.TemporaryDirectory() as folder:
        table, shot = f"{folder}/breast-cancer.csv", f"{folder}/shot.png"
        if code := main(["example", "breast-cancer", "-o", table]) or main(["advise", table, "--out", folder]):
            raise SystemExit(code)
        browse(Path(folder, "report.html").read_text("utf-8"), "--window-size=900,1200", f"--screenshot={shot}")
        with Image.open(shot) as image:
            image.convert("RGB").crop((0, 0, 900, 1000)).save(HERE / "report.png", optimize=True)
