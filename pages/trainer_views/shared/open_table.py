"""The table that a visitor is working on, and their choices about it."""

import time
from collections.abc import Generator
from copy import copy

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step
from thetalab.core.tables import Dataset, Table
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.jobs import run_job
from thetalab.pages.ui.link import Link
from thetalab.replay.trainer.columns import ColumnChoices, LinkedTable


class _PrivateLink(Link):
    def write(self) -> None:
        """Choices about an upload stay out of the URL, where they would apply to other data."""


class OpenTable(LinkedTable):
    """`controls` has the settings that are about this table. A lesson's are not `private`."""

    def __init__(self, table: Table | None = None, private: bool = True) -> None:
        super().__init__(table, time.monotonic_ns())
        self.is_private = bool(table) and private
        self.controls = Controls("trainer-upload" if self.is_private else "trainer")
        if self.is_private:
            self.controls.link = _PrivateLink()
        self._question: tuple[str, tuple[str, ...], int] | None = None
        self._threshold: str | None = None

    @property
    def unseen(self) -> Controls:
        """Like `Controls.unseen`, but it keeps an upload's private link."""
        controls = copy(self.controls)
        controls.drawn = False
        return controls

    def choices(self) -> ColumnChoices:
        return self.choices_in(self.controls.link)

    def dataset(self, choices: ColumnChoices) -> Dataset | InputError | None:
        """None while a large table is still being searched for rows that belong together."""
        dataset = run_job(
            "trainer:dataset", choices, lambda: self._preparing(choices), shared=not self.upload
        )
        if isinstance(dataset, Dataset):
            self._drop_stale_threshold(dataset)
        return dataset

    def _drop_stale_threshold(self, dataset: Dataset) -> None:
        """A threshold is about one class of one target, unless a link brought both at once."""
        question = dataset.target, dataset.classes, dataset.positive
        values = self.controls.link.values
        if self._question not in (None, question) and values.get("threshold") == self._threshold:
            self.controls.assign({"threshold": None})
        self._question, self._threshold = question, values.get("threshold")

    def _preparing(self, choices: ColumnChoices) -> Generator[Step, None, Dataset | InputError]:
        try:
            return (yield from self.preparing(choices))
        except InputError as error:
            return InputError(str(error))  # Without its traceback, which holds the data.
