"""Makes docs/explorer.png from the overview, which shows counts and no sentence of any paper.

python -m docs.screenshot GRAPH
"""

import io
import sys
from pathlib import Path

from PIL import Image

import kgbuild
from tests.web.browser import chromium
from tests.web.pages import served

WIDTH = 1200


def main() -> None:
    with served(kgbuild.Graph(sys.argv[1])) as url, chromium() as browser:
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5)
        page.goto(url)
        last = page.locator("figure.audit").bounding_box()
        shown = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 15}
        picture = Image.open(io.BytesIO(page.screenshot(full_page=True, clip=shown)))
    picture.quantize().save(Path(__file__).with_name("explorer.png"), optimize=True)


if __name__ == "__main__":
    main()
