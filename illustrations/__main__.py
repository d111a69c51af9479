from pathlib import Path

from . import home, readme

ROOT = Path(__file__).parents[1]

home.write(ROOT / "pages/home_views/pictures")
readme.write(ROOT / "docs/playground.webp")
