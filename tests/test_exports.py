import inspect
import re
import sys

from public_api import MODULES, functions, is_ours, public_names, signature_of, source_of


def test_every_type_that_a_public_function_returns_is_exported():
    public = {name for module in MODULES for name in public_names(module)}
    returned = set()
    for _, function in functions():
        scope = vars(sys.modules[source_of(function).__module__])
        names = re.findall(r"\w+", str(signature_of(function).return_annotation))
        returned |= {n for n in names if inspect.isclass(scope.get(n)) and is_ours(scope[n])}
    assert {"Result", "SearchResult"} <= returned
    assert returned <= public
