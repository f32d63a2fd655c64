import numpy as np
import pytest

import termweight as tw

# Wang et al. 2015, Table I: each term's documents by class, of 1,000 in four classes.
DOCUMENTS = [[23, 0, 0, 0], [12, 8, 0, 0], [12, 4, 3, 0], [169, 10, 3, 6]]
TABLE = {
    "idf(base=2)": [5.442, 5.644, 5.718, 2.411],
    "rf": [4.644, 1.807, 1.893, 3.446],
    "idf(base=2)*qf*smooth_icf": [57.938, 33.102, 25.864, 17.865],
    "dc": [1.000, 0.515, 0.344, 0.691],
}


@pytest.mark.parametrize("scheme", TABLE)
def test_table_of_wang_2015(scheme):
    labels, place = np.divmod(np.arange(1000), 250)
    counts = place[:, None] < np.array(DOCUMENTS).T[labels]
    pos_label = 0 if tw.parse(scheme).stays_per_class else None
    weights = tw.TermWeighter(scheme, pos_label=pos_label).fit(counts, labels).global_weights_
    assert weights.round(3).tolist() == TABLE[scheme]


def test_values_of_the_word_length_paper():
    weighter = tw.TermWeighter("wordlen", terms=["of", "word"]).fit([[1, 1]])
    assert weighter.global_weights_.round(3).tolist() == [0.333, 2.664]
