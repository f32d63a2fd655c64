"""Reading the manual's tables, so that a test checks what the page says."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def section(page, heading):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.split(r"\n#+ ", text.split(f"# {heading}\n")[1])[0]


def code_in_table(page, heading):
    """For each row of the tables under a heading, its `code` spans, if it has any."""
    lines = [line for line in section(page, heading).splitlines() if line.startswith("|")]
    rows = [re.findall(r"`(.+?)`", line.replace(r"\|", "|")) for line in lines]
    assert any(rows)
    return [row for row in rows if row]
