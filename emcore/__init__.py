"""EM and clustering in pure NumPy. The names here are the public API."""

from emcore import metrics
from emcore.clustering.agnes import AGNES
from emcore.clustering.dbscan import DBSCAN
from emcore.clustering.denclue import DENCLUE
from emcore.clustering.ensemble import Ensemble
from emcore.clustering.fuzzy import FuzzyCMeans
from emcore.clustering.kernel_kmeans import KernelKMeans
from emcore.clustering.kmeans import KMeans
from emcore.clustering.kmedoids import KMedoids
from emcore.clustering.kmodes import KModes
from emcore.clustering.lvq import LVQ
from emcore.clustering.optics import OPTICS
from emcore.clustering.result import Clustering
from emcore.clustering.spectral import Spectral
from emcore.distances import VDM, Mahalanobis, Minkowski
from emcore.families.binomial import Binomial
from emcore.families.categorical import Categorical
from emcore.families.gaussian import Gaussian
from emcore.families.negative_binomial import NegativeBinomial
from emcore.families.poisson import Poisson
from emcore.families.product import Product
from emcore.markov import HMM
from emcore.mixture import Mixture
from emcore.trace import Trace

__all__ = [
    "AGNES",
    "DBSCAN",
    "DENCLUE",
    "HMM",
    "LVQ",
    "OPTICS",
    "VDM",
    "Binomial",
    "Categorical",
    "Clustering",
    "Ensemble",
    "FuzzyCMeans",
    "Gaussian",
    "KMeans",
    "KMedoids",
    "KModes",
    "KernelKMeans",
    "Mahalanobis",
    "Minkowski",
    "Mixture",
    "NegativeBinomial",
    "Poisson",
    "Product",
    "Spectral",
    "Trace",
    "metrics",
]
