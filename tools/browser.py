"""Start the Chromium that is already on this computer."""

import os
import shutil

from playwright.sync_api import Browser, Playwright

from . import advice

PROGRAMS = (
    "google-chrome",
    "chromium",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",  # macOS puts none on PATH
)


def launch(playwright: Playwright) -> Browser:
    names = os.environ.get("CHROMIUM", ""), *PROGRAMS
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        raise SystemExit(
            f"This needs Chromium or Chrome. {advice.for_browser()}\n"
            "If you have one already, set CHROMIUM to the path of its program."
        )
    return playwright.chromium.launch(executable_path=path)
