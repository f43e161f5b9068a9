"""Measures, wraps and formats the text in figures."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

LINE_HEIGHT_INCHES = 0.115
POINTS_PER_INCH = 72
# By the column of the score.
SCORE_NAMES = {"f1": "F1", "accuracy": "accuracy"}
ALL_CLASSES_TITLES = {"f1": "All classes (macro-F1)", "accuracy": "All classes"}


@cache
def _measure_character_width(character: str) -> float:
    width_points, _, _ = text_to_path.get_text_width_height_descent(character, FontProperties(), ismath=False)
    return float(width_points) / POINTS_PER_INCH


def measure_width(text: str) -> float:
    """Returns the width in inches of the longest line of `text`, in the current style's font."""
    return max(sum(map(_measure_character_width, line)) for line in text.split("\n"))


def measure_height(text: str) -> float:
    """Returns the height of `text` in inches."""
    return LINE_HEIGHT_INCHES * (text.count("\n") + 1)


def wrap_text(text: str, max_width_inches: float) -> str:
    """Breaks `text` into lines after a space or one of `:,+/`, after a dot before a capital, or else
    between any two characters.

    textwrap is not sufficient: system names rarely contain spaces, and Japanese has none.
    """
    lines = [""]
    for word in re.split(r"(?<=[ :,+/])|(?<=\.)(?=[A-Z])", re.sub(r"\s", " ", text)):
        for fragment in [word] if measure_width(word) <= max_width_inches else word:
            if measure_width(lines[-1] + fragment.rstrip()) > max_width_inches:
                lines.append("")
            lines[-1] += fragment
    return "\n".join(line.rstrip() for line in lines)


def format_test_set(test_set: str, all_classes_title: str = ALL_CLASSES_TITLES["f1"]) -> str:
    """Returns the panel title for `test_set`, in which `all_classes_title` replaces the relation `all`."""
    return re.sub(r"^all(?=:|$)", all_classes_title, test_set)


def assign_file_names(name: str, pages: Sequence[Figure]) -> Iterator[tuple[str, Figure]]:
    """Pairs a single page with NAME, and several pages with NAME-1, NAME-2 and so on.

    `name` can contain a user-defined setting name, so it is sanitised to keep the files in the output directory.
    """
    safe_name = re.sub(r"[^\w-]", "_", name)
    for page_number, page in enumerate(pages, 1):
        yield safe_name if len(pages) == 1 else f"{safe_name}-{page_number}", page
