"""Applies the sweep file's `display_names:` to the stored tables, by the same rules as the reports."""

from collections.abc import Mapping

import pandas as pd

from .results import Results

NAME_COLUMNS = ("system", "a_system", "b_system", "corpus", "test_corpus", "class", "gold", "guess")
TRANSFER_SEPARATOR = " → "  # between the training corpus and its target, in the name of a test set


def format_name(texts: Mapping[str, str], name: str) -> str:
    """Returns the text for `name`. A system without its own has that of its model, followed by its settings."""
    if name in texts:
        return texts[name]
    if name in texts.values():  # rows are grouped by their texts, so different names must keep different ones
        return f"{name} (stored name)"
    model, separator, settings = name.partition(":")
    return f"{texts[model]} ({settings})" if separator and model in texts else name


def _format_test_set(texts: Mapping[str, str], name: str, relation: str, corpus: str, test_corpus: str) -> str:
    if not corpus:
        return format_name(texts, relation) + name.removeprefix(relation)
    corpus_texts = (format_name(texts, corpus_name) for corpus_name in dict.fromkeys((corpus, test_corpus)))
    return f"{format_name(texts, relation)}: {TRANSFER_SEPARATOR.join(corpus_texts)}"


class DisplayResults(Results):
    """A results file whose tables have the display names in `test_set` and NAME_COLUMNS."""

    def get_display_names(self) -> dict[str, str]:
        """Maps each name under `display_names:` to its text."""
        lines = str(self.file.attrs.get("display_names", "")).split("\n")
        return dict(line.split("\t", 1) for line in lines if "\t" in line)

    def table(self, name: str) -> pd.DataFrame:
        table, texts = super().table(name), self.get_display_names()
        if "test_set" not in table:
            return table
        keys = table.reindex(columns=["test_set", "relation", "corpus", "test_corpus"], fill_value="")
        table["test_set"] = [_format_test_set(texts, *key) for key in keys.itertuples(index=False)]
        for column in table.columns.intersection(NAME_COLUMNS):
            table[column] = [format_name(texts, value) for value in table[column]]
        return table
