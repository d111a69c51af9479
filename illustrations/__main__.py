from pathlib import Path

from . import home

ROOT = Path(__file__).parents[1]

home.write(ROOT / "pages/home_views/pictures")
