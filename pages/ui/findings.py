"""What went wrong: in a training run, or with some files."""

from collections.abc import Iterable

import streamlit as st

from thetalab.core.scoring.findings import Finding

from .text import prose


def warn_of(findings: Iterable[Finding]) -> None:
    for name, evidence, advice in findings:
        st.warning(f"**{name}.** {prose(evidence)} {advice}", icon=":material/troubleshoot:")


def show_reasons(noun: str, fate: str, lines: list[str], icon: str) -> None:
    """A fold-out with a line for each file or picture that was left out."""
    if count := len(lines):
        title = f"{count:,} {noun}{'' if count == 1 else 's'} {fate}"
        with st.expander(title, expanded=count <= 3, icon=icon):
            st.text("\n".join(lines[:100]))
            if count > 100:
                st.caption("These are the first 100.")
