"""The classifiers of the term weighting literature that scikit-learn lacks."""

from termweight.evaluation.classifiers.centroid import CosineCentroid
from termweight.evaluation.classifiers.lsi import LsiNeighbour, RankSweep
from termweight.evaluation.classifiers.neighbours import CosineNeighbours

__all__ = ["CosineCentroid", "CosineNeighbours", "LsiNeighbour", "RankSweep"]
