"""Keeping users' text as text in the places that would interpret it."""

import re

# Spreadsheets skip white space before a formula, and East Asian ones accept full-width signs.
_NEEDS_APOSTROPHE = re.compile(r"['\t\r\n]|\s*[-=+@－＝＋＠]")
_NUMBER = re.compile(r"[-+]([0-9]+([.,][0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def csv_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    Text that starts with an apostrophe gets one too, so `cell.removeprefix("'")` always gives the
    text back. Quoting is left to the CSV writer.
    """
    if _NEEDS_APOSTROPHE.match(text) and not _NUMBER.fullmatch(text):
        return "'" + text
    return text
