"""Writes docs/catalogue.md from the registry, when run as a script."""

from manual import ROOT

from termweight.schemes.catalogue import KINDS, describe
from termweight.schemes.registry import default_registry

PATH = ROOT / "docs" / "catalogue.md"
INTRODUCTION = """\
# Catalogue of factors

<!-- Generated from the plugins' docstrings by `python tests/support/catalogue_page.py`. -->

Every built-in factor and normaliser, with its parameters' defaults. `termweight list NAME` prints
one entry. [Schemes](schemes.md) gives the notation, the rules that hold for all factors, and the
corrections to "the survey" (Alsaeedi 2020). Only a factor marked *Signed* can be negative.

*Checked* says whether the formula was compared with a source beyond the survey: the original paper
or another implementation. Where it says *no*, read the paper before you cite the result. "Tested
against" names the comparisons that the test suite runs. Every entry is also tested against a worked
example and a second implementation of the formula given here.
"""
NOTES = {
    "local": "They need no labels.",
    "global": "They need no labels.",
    "per-class": "They need labels, and take a pooling suffix, as in `rf_max`.",
    "all-class": "They need labels.",
    "normaliser": "They need no labels. Each divides a row by the number given.",
}


def built_ins():
    return [describe(e) for e in default_registry().entries() if e.package == "termweight"]


def row(factor):
    formula = factor.formula + " Needs the terms' strings." * factor.needs_terms
    formula += " *Signed*" * (factor.sign == "signed")
    prose = [formula, factor.empty_cells, factor.origin, factor.checked]
    cells = [f"`{factor.signature}`", *(cell.removesuffix(".") or "–" for cell in prose)]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def page():
    lines = [INTRODUCTION]
    for kind, heading in KINDS.items():
        lines += [f"## {heading}", "", NOTES[kind], ""]
        lines += ["| name | formula | empty cells | origin | checked |", "|---" * 5 + "|"]
        lines += [*(row(factor) for factor in built_ins() if factor.kind == kind), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
