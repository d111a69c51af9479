"""What a diagnosis found in a training run."""

from collections.abc import Iterable

import streamlit as st

from thetalab.core.tables.diagnosis import Finding

from .text import prose


def warn_of(findings: Iterable[Finding]) -> None:
    for name, evidence, advice in findings:
        st.warning(f"**{name}.** {prose(evidence)} {advice}", icon=":material/troubleshoot:")
