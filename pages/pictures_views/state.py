"""What the Pictures page remembers for a visitor, and the ways in which that changes."""

from dataclasses import dataclass, field, replace

import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.model import Model
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.core.pictures.training.run import PictureRun
from thetalab.core.pictures.training.suiting import suited_recipe
from thetalab.labs.pictures.options import COMPARE, RECIPE, SET, epoch_in, recipe_in
from thetalab.labs.settings import Settings
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.state import state_of

from .trial import LONGEST_UNASKED, PictureTrial, estimated_seconds, trial_for


@dataclass(eq=False)
class PicturesState:
    """Its methods run in the page's script and in its lab, so they must not call Streamlit."""

    own: PictureSet | None = None
    loaded_model: tuple[str, Model] | None = None  # With its file's name.
    trial: PictureTrial | None = None
    rival: PictureTrial | None = None  # Dense if the trial is convolutional, and the reverse.
    own_trial: PictureTrial | None = None  # The last on their pictures. It outlasts the digits'.
    epoch: int | None = None  # Where the link has the trial paused. None is its end.
    seconds: float = 0  # About how long the link's training takes.
    recipe_of: str | None = None  # The set that the link's recipe was chosen for.
    recipes: dict[str, dict[str, str | None]] = field(default_factory=dict)  # Put aside, by set.

    @property
    def holds_work(self) -> bool:
        return bool(self.own or self.loaded_model)

    def pictures(self, settings: Settings) -> PictureSet:
        """A link cannot carry a visitor's own pictures, so for others it opens the digits."""
        wanted = settings.value(SET.name, "digits", SET.check)
        return self.own if self.own and wanted == "own" else digits()

    def turn_to(self, settings: Settings, name: str) -> None:
        """Each set keeps its own recipe, since an experiment on one would spoil the other."""
        if self.recipe_of and self.recipe_of != name:
            free = [each for each in RECIPE if each not in settings.hidden]
            self.recipes[self.recipe_of] = {each: settings.values.get(each) for each in free}
            settings.assign(dict.fromkeys(free) | self.recipes.pop(name, {}))
        self.recipe_of = name
        settings.assign({SET.name: "own" if name == "own" else None})

    def follow(self, settings: Settings) -> PictureTrial:
        """The trial that the link describes. The one before is dropped, which stops it."""
        pictures = self.pictures(settings)
        self.recipe_of = "own" if pictures is self.own else "digits"
        recipe = recipe_in(settings, suited_recipe(pictures))
        epoch, trial = epoch_in(settings, recipe), self.trial
        other = replace(recipe, filters=() if recipe.filters else PictureRecipe.filters)
        comparing = settings.value(COMPARE.name, False, COMPARE.check)
        if not (trial and trial.is_of(pictures, recipe) and epoch == self.epoch):
            self.seconds = estimated_seconds(
                pictures, replace(recipe, epochs=epoch or recipe.epochs)
            )
            self.seconds += estimated_seconds(pictures, other) if comparing else 0
            waits = pictures is digits() and self.seconds > LONGEST_UNASKED
            trial = self.own_trial
            if not (trial and trial.is_of(pictures, recipe) and trial.until == epoch):
                trial = trial_for(pictures, recipe, 0 if waits else epoch)
            self.hold(trial)
            self.epoch = epoch
        if not comparing:
            self.rival = None
        elif not (self.rival and self.rival.is_of(pictures, other)):
            self.rival = trial_for(pictures, other)
            self.rival.holders.add(self)
        return trial

    def hold(self, trial: PictureTrial) -> None:
        if self.trial:
            self.trial.holders.discard(self)
        self.trial = trial
        trial.holders.add(self)
        if trial.pictures is self.own:
            self.own_trial = trial

    def update_link(self, settings: Settings) -> None:
        """A paused run puts its epoch in the link."""
        if self.trial and (player := self.trial.player):
            if player.playing or player.finished:
                self.epoch = None
            elif self.trial.has_result:
                self.epoch = player.timeline.epoch
            if player.playing or self.trial.has_result:
                self.trial.until = self.epoch
            settings.assign({"epoch": self.epoch})


def current_pictures(controls: Controls) -> PictureSet:
    return state_of(PicturesState).pictures(controls.link)


def use_pictures(pictures: PictureSet | None) -> None:
    """Switch to the visitor's own pictures, or let go of them."""
    state, controls = state_of(PicturesState), Controls("pictures")
    with controls.link.lock:
        state.own, state.trial, state.own_trial, state.rival = pictures, None, None, None
        state.turn_to(controls.link, "own" if pictures else "digits")
        controls.assign({"epoch": None} if pictures else {})


def switch_to(controls: Controls, name: str, **changes: object) -> None:
    """Between the digits and the visitor's own pictures."""
    with controls.link.lock:
        state_of(PicturesState).turn_to(controls.link, name)
        controls.assign(changes)


def trained_run(controls: Controls) -> PictureRun | None:
    """The link's run, once it holds still. Until then, show why not, and return None."""
    state = state_of(PicturesState)
    with controls.link.lock:
        trial = state.follow(controls.link)
        state.update_link(controls.link)
        controls.link.report(trial.snapshot)
    controls.link.write()
    if trial.error:
        raise InputError(str(trial.error))
    if trial.has_result:
        return trial.run
    if trial.is_moving:
        st.fragment(_show_progress, run_every=0.5)()
    else:
        st.info("This network has not been trained yet.", icon=":material/hourglass_top:")
        st.button("Go to Train", on_click=controls.assign, args=({"view": "train"},))
    return None


def _show_progress() -> None:
    trial = state_of(PicturesState).trial
    if not (trial and trial.is_moving):
        st.rerun()
    trial.advance()
    epochs = trial.recipe.epochs
    st.progress(trial.epoch / epochs, f"Training: epoch {trial.epoch} of {epochs}")
