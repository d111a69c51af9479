"""The README's moving picture: screenshots of the dashboard while its playground learns."""

from io import BytesIO
from pathlib import Path

from harness import chromium, dashboard, readout, settle
from PIL import Image
from playwright.sync_api import expect

LINK = "playground?preset=spiral&layers=8,8"
WINDOW, WIDTH = {"width": 1280, "height": 720}, 960
EPOCHS = [round(500 * (frame / 23) ** 1.6) for frame in range(24)]


def write(file: Path) -> None:
    frames = []
    with dashboard() as address, chromium() as browser:
        page = browser.new_page(viewport=WINDOW)
        for epoch in EPOCHS:
            page.goto(f"{address}/{LINK}&epoch={epoch}")
            expect(readout(page, "Epoch")).to_have_text(str(epoch), timeout=60_000)
            settle(page)
            frames.append(Image.open(BytesIO(page.screenshot())))
            frames[-1].thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
    durations = [900, *[220] * (len(frames) - 2), 3000]
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=durations, quality=60)
