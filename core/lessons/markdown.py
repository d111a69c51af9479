"""A lesson's Markdown, cut into sections: a heading, the list of fields under it, and text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from .lesson import Rich

_PARSER = MarkdownIt("commonmark", {"html": False})
_TAGS = ("p", "ul", "ol", "li", "blockquote", "strong", "em")
_QUOTES = "\"'“”‘’„«»`"


class Mistake(Exception):
    """Its arguments are a line and a cause."""


class Field(NamedTuple):
    value: str
    line: int


class Option(NamedTuple):
    text: str
    right: bool
    line: int


@dataclass
class Section:
    level: int
    title: str
    line: int
    blocks: list[SyntaxTreeNode] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)
    options: list[Option] = field(default_factory=list)

    def take_fields(self, *names: str, options: bool = False) -> None:
        """Move the list that stands under the heading from `blocks` to `fields` and `options`."""
        while self.blocks and self.blocks[0].type == "bullet_list":
            for item in self.blocks.pop(0).children:
                self._take(item, names, options)

    def _take(self, item: SyntaxTreeNode, names: tuple[str, ...], options: bool) -> None:
        line = line_of(item)
        if [child.type for child in item.children] != ["paragraph"]:
            raise Mistake(line, "Each item of this list is one line, with nothing indented below.")
        inline = item.children[0].children[0]
        if options and (box := re.fullmatch(r"\[([ xX]?)\]\s*(.+)", words(inline))):
            self.options.append(Option(box[2], bool(box[1].strip()), line))
            return
        if "\n" in inline.content:
            raise Mistake(line + 1, "Leave an empty line between the list and the text below it.")
        name, colon, value = inline.content.partition(":")
        name = name.strip("*_ ").casefold()
        if not colon:
            wanted = "“- [ ] an option” or " if options else ""
            cause = (
                f"A list straight under a heading holds lines such as {wanted}“- {names[0]}: …”."
            )
            raise Mistake(line, f"{cause} Put a sentence above a list that is text.")
        if name not in names:
            raise Mistake(line, unknown("field", name, names))
        if name in self.fields:
            raise Mistake(line, f"“{name}” was already given on line {self.fields[name].line}.")
        links = [str(node.attrs["href"]) for node in inline.walk() if node.type == "link"]
        if not (value := links[0] if links else unquoted(value.removeprefix("**"))):
            raise Mistake(line, f"“{name}” has no value.")
        self.fields[name] = Field(value, line)


def sections(text: str) -> list[Section]:
    found: list[Section] = []
    for block in SyntaxTreeNode(_PARSER.parse(text)).children:
        if block.type == "heading" and (found or block.tag == "h1"):
            found.append(Section(int(block.tag[1]), words(block), line_of(block)))
        elif found:
            found[-1].blocks.append(block)
        else:
            raise Mistake(line_of(block), "A lesson starts with its title, as in “# Overfitting”.")
    return found


def line_of(node: SyntaxTreeNode) -> int:
    while node.map is None and node.parent:
        node = node.parent
    return node.map[0] + 1 if node.map else 1


def words(node: SyntaxTreeNode) -> str:
    """Without its markup."""
    leaves = (each for each in node.walk() if not each.children)
    return " ".join(
        "".join(leaf.content or " " * ("break" in leaf.type) for leaf in leaves).split()
    )


def rich(nodes: Iterable[SyntaxTreeNode]) -> Rich:
    return [item for node in nodes for item in _rich(node)]


def _rich(node: SyntaxTreeNode) -> Rich:
    if node.type == "image":
        raise Mistake(line_of(node), "A lesson cannot show a picture. Link to it instead.")
    if node.type == "heading":
        raise Mistake(line_of(node), "A heading cannot be inside a list or a quotation.")
    if node.type == "link":
        address = str(node.attrs["href"])
        if not re.match("https?://|mailto:", address, re.IGNORECASE):
            cause = f"The link “{address}” does not start with https://, http:// or mailto:."
            raise Mistake(line_of(node), cause)
        return [["a", address, *rich(node.children)]]
    if node.type in ("code_inline", "code_block", "fence"):
        return [["code" if node.type == "code_inline" else "pre", "", node.content.rstrip("\n")]]
    if node.type in ("softbreak", "hardbreak"):
        return [" " if node.type == "softbreak" else ["br", ""]]
    if node.tag in _TAGS and not node.hidden:
        return [[node.tag, "", *rich(node.children)]]
    return rich(node.children) if node.children else [node.content] * bool(node.content)


def unquoted(text: str) -> str:
    return text.strip().strip(_QUOTES).strip()


def unknown(kind: str, name: str, known: Iterable[str], where: str = "") -> str:
    """The cause of a mistake, with what may have been meant."""
    known = list(known)
    if close := get_close_matches(name, known, 1, 0.75):
        return f"There is no {kind} “{name}”{where}. Did you mean “{close[0]}”?"
    return f"There is no {kind} “{name}”{where}. Choose from: {', '.join(known) or 'none'}."
