from typing import Any

from termweight.models.config import is_auto as is_auto
from termweight.models.config import parse_schemes
from termweight.schemes.scheme import Scheme


def parse_listed(scheme: Any) -> Scheme:
    return parse_schemes([scheme])[0]
