"""The Chromium on PATH, headless, and with its own calls home turned off."""

import shutil
from contextlib import closing, contextmanager

_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "this needs Chromium on PATH; on Debian, `apt-get install chromium`"
    with (
        sync_playwright() as driver,
        closing(driver.chromium.launch(executable_path=program, args=_FLAGS)) as browser,
    ):
        yield browser
