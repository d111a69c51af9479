"""Which class each file is in, from the names of its folders."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

Tree = dict[str, "Tree"]  # The folders in a folder.
Folder = tuple[str, ...]

_PART = re.compile(
    r"(^|[\W_])(train(ing)?|test(ing)?|val(id(ation)?)?|eval|dev)(set|data|images)?([\W\d_]|$)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(\D*[^\W\d_])[\s._(-]*\d+\)?\.\w+")
_NOT_CLASSES = re.compile(r"img|image|dsc.?|pxl|photo|picture|frame|scan|screenshot|train|test")


def folder_classes(names: Sequence[str]) -> list[str]:
    """Each file's class, or "" if it has none. A zip counts as a folder.

    Without class folders, files may be named after their class, as in `cat.12.jpg`.
    """
    folders = [tuple(name.split("/")[:-1]) for name in names]
    root: Tree = {}
    for folder in dict.fromkeys(folders):
        tree = root
        for name in folder:
            tree = tree.setdefault(name, {})
    found = set(_class_folders(root, ()))
    if not found:
        nearest = [_bare(folder[-1]) if folder else "" for folder in folders]
        return _from_file_names(names) or ["" if _PART.search(name) else name for name in nearest]
    classes = _spellings(found)

    def class_of(folder: Folder) -> str:
        own = [name for depth, name in enumerate(folder, 1) if folder[:depth] in found]
        # A test folder that has only one of the classes looks like a mere wrapper.
        return classes.get(_bare((own or folder[-1:] or [""])[0]), "")

    class_in = {folder: class_of(folder) for folder in set(folders)}
    return [class_in[folder] for folder in folders]


def natural_order(name: str) -> list[tuple[str, int, str]]:
    """A key that puts frame2 before frame10."""
    pieces = re.findall(r"([^0-9]*)0*([0-9]*)", name)
    return [(text, len(number), number) for text, number in pieces]


def _class_folders(tree: Tree, path: Folder) -> Iterator[Folder]:
    """The outermost folders that are neither wrappers nor parts of the set."""
    if len(tree) == 1 or _holds_parts(tree):
        for name, inner in tree.items():
            yield from _class_folders(inner, (*path, name))
    else:
        yield from ((*path, name) for name in tree)


def _holds_parts(tree: Tree) -> bool:
    """Such as train and test, or original and augmented. Beside car and bus, train is a class."""
    inner = {name: _unwrapped(folder) for name, folder in tree.items()}
    parts = [name for name in tree if _PART.search(name)]
    if any(len(inner[name]) > 1 and not all(map(_PART.search, inner[name])) for name in parts):
        return True
    if len(parts) == len(tree):  # But "positive test" and "negative test" are classes.
        return len({match[2].lower() for match in map(_PART.search, parts) if match}) > 1
    met = Counter(name for folder in inner.values() for name in folder if not _PART.search(name))
    everywhere = sum(count == len(tree) for count in met.values())
    are_visits = all(name.isdigit() for name in met) and set(met) != set("0123456789")
    return everywhere > max(1, len(met) / 2) and not are_visits


def _unwrapped(tree: Tree) -> Tree:
    while len(tree) == 1:
        (tree,) = tree.values()
    return tree


def _spellings(found: set[Folder]) -> dict[str, str]:
    """train/Cat and test/cat are one class, but letters/A and letters/a are two."""
    names = sorted({_bare(folder[-1]) for folder in found})
    if len({(folder[:-1], folder[-1].casefold()) for folder in found}) < len(found):
        return {name: name for name in names}
    usual = {name.casefold(): name for name in names}
    return {name: usual[name.casefold()] for name in names}


def _bare(folder: str) -> str:
    return re.sub(r"(?i)(?<=.)\.zip$", "", folder)


def _from_file_names(names: Sequence[str]) -> list[str]:
    matches = (_NUMBERED.fullmatch(name.rpartition("/")[2]) for name in names)
    stems = [match[1] if match else "" for match in matches]
    counts = Counter(stem for stem in stems if stem and not _NOT_CLASSES.fullmatch(stem.lower()))
    classes = {stem for stem, count in counts.items() if count > 1}
    return [stem if stem in classes else "" for stem in stems] if len(classes) > 1 else []
