"""Gives a tab its work back after a reload, or tells it that the work is gone."""

import secrets
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from thetalab.server.hosting import KEEPER
from thetalab.server.internals import CONNECTION_MARK, visitor_id
from thetalab.server.uploads import Allowance

from .state import ShellState, state_of, tab_work, use_work

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
KEY = "work-keeper"
VISITED = "thetalab-visited"  # A cookie that says only that, and is the same for everyone.
GONE = (
    "**Your earlier work is gone.** Theta Lab was restarted, or this tab was away for too long, "
    "so it no longer has your uploads, models, runs or lesson progress. This page has started "
    "again from its link. If you saved your work, open the file under **My work**."
)
COPIED = (
    "**This copy of the tab starts afresh.** "
    "Your uploads, models, runs and lesson progress are still in the first tab."
)


@dataclass
class _Loss:
    acknowledged: bool = False


def resume_work() -> bool:
    """At the start of a run. False until a browser has said which tab it is."""
    if "origin" not in st.context.headers:  # Not a browser, so there is no tab to ask.
        return True
    # The answer is noted apart from the widget, whose value `st.switch_page` drops.
    tab = st.session_state.get(KEY, {}).get("tab") or st.session_state.get("tab")
    new_key = st.session_state.setdefault("new key", secrets.token_hex(24))
    # A browser that keeps cookies and lacks ours has no work here, so its page need not wait.
    if not tab and st.context.cookies and VISITED not in st.context.cookies:
        tab = {"key": new_key, "copyOf": ""}
    st.session_state["tab"] = tab
    data: dict[str, object] = {"connection": CONNECTION_MARK, "newKey": new_key, "cookie": VISITED}
    if tab:
        work = KEEPER.claim(tab["key"], visitor_id(), tab["copyOf"])
        if work is not tab_work() or state_of(Allowance).visitor != work.visitor:
            use_work(work)
            state_of(Allowance).move_to(work.visitor)
            state_of(ShellState).reload()
        # A lesson takes answers between runs, when the tab cannot be told of them.
        own = work.is_own or "lesson" in st.query_params
        data |= {"key": tab["key"], "serial": work.serial, "own": own}
    keeper = st.components.v2.component("work_keeper", js=SCRIPT, isolate_styles=False)
    if (told := keeper(key=KEY, data=data, on_tab_change=lambda: None).get("tab")) and told != tab:
        st.rerun()  # The tab has reconnected to a new visit, and its answer came along.
    return bool(tab)


def show_loss() -> None:
    """It stays until it is acknowledged, since the page beneath looks much as it did."""
    tab, loss = st.session_state.get("tab"), state_of(_Loss)
    with st.container():  # Always there, so that the page stays in place.
        if tab and tab.get("lost") == tab_work().serial and not loss.acknowledged:
            text, button = st.columns([14, 1], vertical_alignment="center")
            if tab["copyOf"] in KEEPER:
                text.info(COPIED, icon=":material/tab_duplicate:")
            else:
                text.warning(GONE, icon=":material/history_toggle_off:")
            button.button("OK", on_click=acknowledge_loss)


def acknowledge_loss() -> None:
    state_of(_Loss).acknowledged = True


def clear_work() -> None:
    """Forget everything, as if this were the tab's first visit."""
    work, allowance = tab_work(), state_of(Allowance)
    for file_id in list(allowance.arriving):
        allowance.release(file_id)
    work.states.clear()
    use_work(work)
    acknowledge_loss()
