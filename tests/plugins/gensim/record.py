"""Record gensim's weights in `weights.npz`, for `test_oracles.py` to compare with.

gensim has no wheel for the Pythons that termweight supports, so it can't run in the tests. The file
was made with gensim 4.4.0 and NumPy 2.6.0 on Python 3.13, by `python record.py`. It holds a random
matrix of `counts`, its `terms`, and their weights under each SMART code and each default model.
"""

import itertools
from pathlib import Path

import numpy as np
from gensim import corpora, matutils, models

random = np.random.RandomState(0)
counts = random.poisson(random.uniform(0.2, 1.6, 12), (30, 12)) * random.randint(1, 3, (30, 12))
terms = ["x" * length for length in range(1, 13)]
texts = [np.repeat(terms, row).tolist() for row in counts]
dictionary = corpora.Dictionary(texts)
bags = [dictionary.doc2bow(text) for text in texts]

fitted = {"TfidfModel": models.TfidfModel(bags), "LogEntropyModel": models.LogEntropyModel(bags)}
for code in map("".join, itertools.product("nbaldL", "nftp", "ncub")):
    fitted[code] = models.TfidfModel(dictionary=dictionary, smartirs=code)
columns = dictionary.doc2idx(terms)
weights = {
    name: matutils.corpus2dense(model[bags], len(terms), dtype=np.float64)[columns].T
    for name, model in fitted.items()
}
np.savez_compressed(Path(__file__).with_name("weights.npz"), counts=counts, terms=terms, **weights)
