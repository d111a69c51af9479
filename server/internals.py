"""All that Theta Lab uses of Streamlit that is not public.

pyproject.toml caps it at the version tested. Before raising the cap, run tests/test_internals.py.
"""

import json
from collections.abc import Iterable
from typing import Any

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

# How a page shows whether it is connected.
CONNECTION_MARK = {"attribute": "data-test-connection-state", "connected": "CONNECTED"}


def visitor_id() -> str:
    """Of the visitor whose page is being run."""
    context: Any = get_script_run_ctx()
    return str(context.session_id)


def is_connected(visitor: str) -> bool:
    return runtime.get_instance().is_active_session(visitor)


def stored_size(visitor: str, file_id: str) -> int:
    files = runtime.get_instance().uploaded_file_mgr.get_files(visitor, [file_id])
    return sum(len(file.data) for file in files)


def release_upload(visitor: str, file_id: str) -> None:
    """Left alone, Streamlit holds each upload until the visit ends."""
    files: Any = runtime.get_instance().uploaded_file_mgr
    files.remove_file(visitor, file_id)


def rerun_page(visitor: str) -> None:
    """Run a visitor's page again, as Streamlit does when a source file changes."""
    sessions: Any = runtime.get_instance()._session_mgr
    if visit := sessions.get_active_session_info(visitor):
        visit.session.request_rerun(visit.session._client_state)


def came_by_history() -> bool:
    """Whether Back or Forward started this run."""
    context: Any = get_script_run_ctx()
    return bool(context.is_history_navigation)


def theme_sharing_script(pages: Iterable[str]) -> str:
    """Streamlit stores a choice of theme only for the path that the tab first loaded."""
    paths = json.dumps([".", "work", *pages])
    return f"""<script>window.shareTheme ??= () => {{
      const key = path => `stActiveTheme-${{new URL(path, location).pathname}}-v2`
      const theme = localStorage.getItem(key(performance.getEntriesByType("navigation")[0].name))
      if (theme) for (const page of {paths}) localStorage[key(page)] = theme
    }}
    for (const type of ["focusin", "pagehide"]) addEventListener(type, window.shareTheme)
    </script>"""


def end_expired_visits() -> int:
    """Let go of the uploads and models of visitors who have left for good, and count them.

    Streamlit drops an expired session only when the next visitor leaves, so the last ones of a
    class would stay in memory.
    """
    sessions: Any = runtime.get_instance()._session_mgr
    with sessions._storage_lock:
        expired = sessions._session_storage._cache.expire()
    for _, visit in expired:  # Emptied, since Streamlit's loop still refers to the last one.
        visit.session.shutdown()
        visit.session.session_state.clear()
        visit.session._fragment_storage.clear()
    return len(expired)
