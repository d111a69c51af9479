"""The gates lab: one bench, seen through one of four views."""

from thetalab.labs.lab import Lab
from thetalab.labs.panels.layout import Panel
from thetalab.labs.settings import Settings
from thetalab.labs.snapshot import Snapshot

from . import challenge, explore, steps, surface
from .bench import Bench
from .snapshot import snapshot_of
from .widgets import Widgets

VIEWS = {"explore": explore, "challenge": challenge, "steps": steps, "surface": surface}


class Gates(Lab):
    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self.bench = Bench(self.settings)
        self.widgets = Widgets(self, self.bench)

    def read(self) -> None:
        self.bench.follow_link()

    def advance(self) -> bool:
        player = self.bench.player
        player.advance()
        self.bench.update_link()
        return player.playing or player.busy

    def snapshot(self) -> Snapshot:
        return snapshot_of(self.bench)

    def draw(self) -> Panel:
        panel: Panel = VIEWS[self.bench.view].draw(self.widgets, self.bench.circuit())
        return panel
