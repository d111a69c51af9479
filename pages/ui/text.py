"""Showing users' text as text."""

import html
import re

import streamlit as st


def plain(text: object) -> str:
    """Text for anywhere that takes Markdown. Only a code span also stops automatic links."""
    line = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    # Streamlit rewrites icon codes even inside a code span; a zero-width space breaks them up.
    line = line.replace(":material", ":\u200bmaterial")
    return f"{fence} {line} {fence}"


def spoken(text: str) -> str:
    """Text for the label of an input, whose Markdown a screen reader gets as it was written.

    Only the words are kept, so show the text itself with `plain`, and collapse the label.
    """
    return " ".join(re.findall(r"[^\s!-/:-@\[-`{-~]+(?:\.\d+)*%?", text)) or "Unnamed"


def chart_text(text: object) -> str:
    """Text for a Plotly label, which takes some HTML and, in hover text, templates."""
    return html.escape(str(text), quote=False).replace("%{", "%\u200b{")


def prose(message: object) -> str:
    """A sentence that may quote users' text: each word that Markdown could act on is fenced."""
    harmless = re.compile(r"""[("'“‘]?[^\W_]+([-,'’][^\W_]+|\.\d+)*%?[)"'”’]?[.,:;?]?""")
    words = str(message).split()
    return " ".join(word if harmless.fullmatch(word) else plain(word) for word in words)


def show_error(error: object) -> None:
    st.error(prose(error), icon=":material/error:")
