from termweight.testing import parametrize_with_checks


@parametrize_with_checks("termweight-example")
def test_conformance(check):
    check()
