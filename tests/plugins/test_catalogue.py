import catalogue_page
import pytest


def test_the_page_is_not_stale():
    current = catalogue_page.PATH.read_text(encoding="utf-8")
    assert current == catalogue_page.page(), "Run: python tests/support/catalogue_page.py"


@pytest.mark.parametrize("factor", catalogue_page.built_ins(), ids=lambda factor: factor.name)
def test_a_built_in_states_its_origin_and_whether_it_was_checked(factor):
    assert factor.origin
    assert factor.checked.startswith(("yes", "no"))
