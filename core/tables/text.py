"""Users' words: which mean a gap, and which are the same label or name."""

import math
import re
import unicodedata
from collections.abc import Sequence

from thetalab.core.wording import tidy

_SPREADSHEET_ERRORS = """
    #n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! err:502 err:503 err:504
    #nv #wert! #bezug! #zahl! #überlauf! #kalk! #valeur! #nom? #nombre! #nul!
    #n/d #¡div/0! #¡valor! #¡ref! #¿nombre? #¡num! #¡nulo! #valor! #nome? #núm! #nulo!
    #valore! #rif! #nullo! #n/b #deel/0! #waarde! #verw! #naam? #getal! #leeg!
    #saknas! #division/0! #värdefel! #referens! #namn? #ogiltigt! #i/t #værdi! #verdi! #navn?
    #reference! #puuttuu! #jako/0! #arvo! #viittaus! #nimi? #luku!
    #n/d! #dziel/0! #arg! #adr! #nazwa? #liczba! #н/д #дел/0! #знач! #ссылка! #имя? #число! #пусто!
    #není_k_dispozici #dělení_nulou! #hodnota! #odkaz! #název? #číslo!
    #hiányzik #zéróosztó! #érték! #hiv! #név? #szám! #yok #sayi/0! #değer! #başv! #ad? #sayi!
"""
MISSING_TEXT = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "<na>", *_SPREADSHEET_ERRORS.split()}
)
# Among words these are answers; among numbers they are gaps.
MISSING_NUMBERS = MISSING_TEXT | {"-", "--", "–", "—", ".", "none", "missing", "unknown", "n.a."}
_PLAIN_NUMBER = re.compile(r"[+-]?\d{1,15}(\.\d*)?")
BOUND = r"^(?:[<>]=?|[≤≥]) ?"  # As in "<2", for a value that an instrument could not measure.
SECTION = re.compile(r"[1-9]\d*\.[1-9]\d?")  # As labels, 1.1 and 1.10 are different.
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1){1,6}", re.I)


def label_key(text: str) -> str:
    """What two spellings of one label share: "Very mild", "very  mild." and "VERYMILD"."""
    key = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    if _PLAIN_NUMBER.fullmatch(key):
        return number_text(float(key))
    return key.rstrip(".") or key


def label_keys(spellings: Sequence[str]) -> list[str]:
    """Like `label_key`, for one column, in which case may be the point: AA, Aa and aa."""
    keys = [text if SECTION.fullmatch(text) else label_key(text) for text in spellings]
    is_one_letter = len(set(keys)) == 1 and len(keys[0]) == 1
    return list(spellings) if is_one_letter or all(map(_GENOTYPE.fullmatch, keys)) else keys


def find_labels(texts: Sequence[str], known: Sequence[str]) -> list[int]:
    """Where each text is among the known labels, or -1. The same spelling comes first."""
    exact = {label: place for place, label in enumerate(known)}
    similar = {label_key(label): place for place, label in enumerate(known)}
    return [exact.get(tidy(text), similar.get(label_key(text), -1)) for text in texts]


def name_words(name: str) -> list[str]:
    """The words of a column name, be it "PassengerId", "passenger_id" or "Passenger (ID)"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return [word for word in re.split(r"[\s_\-.:()\[\]]+", spaced.casefold()) if word]


def name_key(name: str) -> str:
    """What two spellings of one column name share."""
    return "".join(name_words(name))


def number_text(value: float) -> str:
    return "" if math.isnan(value) else f"{value + 0.0:.15g}"
