"""What a column's name says about it."""

import re

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")

_ROLES = {
    "text": "abstract article body comment content description doc document message narrative "
    "post query question review sentence sms text tweet utterance",
    "label": "categories category class classes emotion genre intent label polarity sentiment "
    "tag target topic y",
    "bookkeeping": "date file filename fold guid id idx index key no number partition path row "
    "set split subset time timestamp uid unnamed url uuid",
}
_ROLE_OF_WORD = {
    form: role
    for role, words in _ROLES.items()
    for word in words.split()
    for form in (word, word + "s")
}


def plain(name: str) -> str:
    """A name without its case, or the spaces and marks around it."""
    return name.strip().strip("\ufeff\"'#").strip().casefold()


def exact_role(name: str) -> str | None:
    """The role of a name that is one well-known word: text, label or bookkeeping."""
    return _ROLE_OF_WORD.get(plain(name))


def role(name: str) -> str | None:
    """The role of a name by its words: `review_text`, `userId`, `Class Index`."""
    roles = [exact_role(word) for word in _WORD.findall(name)]
    if roles == ["label", "bookkeeping"]:
        return "label"
    return roles[-1] if roles else None
