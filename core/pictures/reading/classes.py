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
_HOLDER = re.compile(r"data|dataset|images|imgs|photos|pictures", re.IGNORECASE)
_SOURCE = re.compile(
    r"augment|dataset|\.zip\b|\bcopy$|\(\d+\)$|^(batch|fold|part|session|set|source)[\W_]*\d+$",
    re.IGNORECASE,
)
_MANY_CLASSES = 10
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
    """The outermost folders that are not wrappers, parts of the set or copies of it."""
    inner = {name: _unwrapped(folder) for name, folder in tree.items()}
    holds_no_class = len(tree) == 1 or _are_parts(inner) or _are_sources(inner)
    for name, folder in tree.items():
        # Archives often hold the whole set once more, beside its classes.
        if holds_no_class or (len(tree) > 2 and tree.keys() - inner[name].keys() == {name}):
            yield from _class_folders(folder, (*path, name))
        else:
            yield (*path, name)


def _are_parts(tree: Tree) -> bool:
    """Such as train and test, or images beside docs. Beside car and bus, train is a class."""
    parts = {name: found[2].lower() for name in tree if (found := _PART.search(name))}
    holders = [tree[name] for name in tree if name in parts or _HOLDER.fullmatch(name)]
    if any(len(folder) > 1 and not all(map(_PART.search, folder)) for folder in holders):
        return True
    # But "positive test" and "negative test" are classes.
    return len(parts) == len(tree) and len(set(parts.values())) > 1


def _are_sources(tree: Tree) -> bool:
    """Folders that each hold the classes. It takes a sign, as cat/day and dog/day look the same."""
    met = Counter(name for folder in tree.values() for name in folder if not _PART.search(name))
    shared = {name for name, count in met.items() if count == len(tree)}
    if len(shared) <= max(1, len(met) / 2):
        return False
    if any(map(_SOURCE.search, tree)):
        return True
    if all(name.isdigit() for name in shared):  # Numbered visits, unless they are the ten digits.
        return shared == set("0123456789")
    return len(shared) >= max(_MANY_CLASSES, 2 * len(tree))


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
    return re.sub(r"(?i)(?<=.)\.zip( \(\d+\))?$", "", folder)


def _from_file_names(names: Sequence[str]) -> list[str]:
    matches = (_NUMBERED.fullmatch(name.rpartition("/")[2]) for name in names)
    stems = [match[1] if match else "" for match in matches]
    counts = Counter(stem for stem in stems if stem and not _NOT_CLASSES.fullmatch(stem.lower()))
    classes = {stem for stem, count in counts.items() if count > 1}
    return [stem if stem in classes else "" for stem in stems] if len(classes) > 1 else []
