"""A lesson's Markdown, cut into sections: a heading, the list of fields under it, and text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from .lesson import Rich

_TAGS = ("p", "ul", "ol", "li", "blockquote", "strong", "em")
_QUOTES = "\"'“”‘’„«»`"
_FIELD = r"(?:table|seed|link|page|settings|hide|free|answer|tolerance|points|when) ?:"
_BOX = r"\[ *([xX]?) *\]"
# As a word processor or a quick hand writes the start of a field or an option.
_BULLET = re.compile(rf"^[ \t]*[-–—•·◦▪\uf0b7][ \t]*(?={_FIELD}|{_BOX})", re.I | re.M)


def _times(state: StateInline, silent: bool) -> bool:
    """The stars of "2*x1*x2" multiply. Markdown would drop them, and slant the x1."""
    around = state.src[state.pos - 1 : state.pos + 2]
    if not re.fullmatch(r"[\w)]\*[\w(]", around):
        return False
    state.pending += "" if silent else "*"
    state.pos += 1
    return True


# Without "lheading", a rule of dashes does not turn the paragraph above it into a step.
_PARSER = MarkdownIt("commonmark", {"html": False}).disable("lheading").enable("table")
_PARSER.inline.ruler.before("emphasis", "times", _times)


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
        for block in self.blocks:  # A field that is taken for text would be ignored, and shown.
            for node in block.walk():
                if node.type == "inline" and re.match(f"(?:{_FIELD}|{_BOX}) ", node.content):
                    cause = "Fields and options go straight under their heading, each after “- ”."
                    raise Mistake(line_of(node), cause)

    def _take(self, item: SyntaxTreeNode, names: tuple[str, ...], options: bool) -> None:
        line = line_of(item)
        if [child.type for child in item.children] != ["paragraph"]:
            raise Mistake(line, "Each item of this list is one line, with nothing indented below.")
        inline = item.children[0].children[0]
        if options and (box := re.fullmatch(rf"{_BOX}\s*(.+)", words(inline))):
            self.options.append(Option(box[2], bool(box[1]), line))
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
    text = _BULLET.sub("- ", re.sub(r"\r\n?", "\n", text))
    text = re.sub(r"^(##+)(?=\w)", r"\1 ", text, flags=re.M)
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
    if node.type == "table":
        raise Mistake(line_of(node), "A step's text cannot show a table. Use a list instead.")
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
