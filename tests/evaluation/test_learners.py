import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import KFold
from sklearn.naive_bayes import MultinomialNB

from termweight.evaluation.learners import same_value


@pytest.mark.parametrize(
    "make",
    [
        lambda n: CalibratedClassifierCV(MultinomialNB(alpha=n)),
        lambda n: CalibratedClassifierCV(cv=KFold(n)),
        lambda n: {"a": [n, float("nan")]},
        # The repr of a long array leaves out its middle.
        lambda n: np.insert(np.zeros(2000), 1000, n),
    ],
)
def test_parameters_are_compared_by_value(make):
    assert same_value(make(2), make(2))
    assert not same_value(make(2), make(3))
