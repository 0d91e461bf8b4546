"""Compares scikit-learn and SciPy on our arrays with the same on NumPy's. The argument names a group of cases.

It is a program because SciPy reads SCIPY_ARRAY_API when it is imported.
"""

import sys

import numpy
import sklearn
from scipy import fft, integrate, signal, special, stats
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import rocarray

COMMON = {
    "PCA": lambda x, y, labels: PCA(2, svd_solver="full").fit(x).transform(x),
    "Ridge": lambda x, y, labels: Ridge(solver="svd").fit(x, y).predict(x),
    "StandardScaler": lambda x, y, labels: StandardScaler().fit_transform(x),
    "LinearDiscriminantAnalysis": lambda x, y, labels: LinearDiscriminantAnalysis().fit(x, labels).predict_proba(x),
    "zscore": lambda x, y, labels: stats.zscore(x),
    "fftconvolve": lambda x, y, labels: signal.fftconvolve(x, x[:3, :3], mode="same"),
}
FURTHER = {
    "pipeline": lambda x, y, labels: make_pipeline(MinMaxScaler(), GaussianNB()).fit(x, labels).predict_proba(x),
    "LogisticRegression": lambda x, y, labels: LogisticRegression().fit(x, labels).predict_proba(x),
    "train_test_split": lambda x, y, labels: train_test_split(x, random_state=0)[0],
    "rbf_kernel": lambda x, y, labels: metrics.pairwise.rbf_kernel(x),
    "wilcoxon": lambda x, y, labels: stats.wilcoxon(y, method="asymptotic", correction=True).zstatistic,
    "kurtosis": lambda x, y, labels: stats.kurtosis(y),
    "variation": lambda x, y, labels: stats.variation(y),
    "logsumexp": lambda x, y, labels: special.logsumexp(x, axis=0),
    "erf": lambda x, y, labels: special.erf(x),
    "hilbert": lambda x, y, labels: signal.hilbert(y),
    "rfftn": lambda x, y, labels: fft.rfftn(x),
    "trapezoid": lambda x, y, labels: integrate.cumulative_trapezoid(x),
}


def main(group):
    sklearn.set_config(array_api_dispatch=True)
    generator = numpy.random.default_rng(0)
    x = generator.normal(size=(60, 5))
    y = x @ generator.normal(size=5) + generator.normal(size=60)
    data = x, y, numpy.digitize(y, [-0.5, 0.5])
    for name, case in {"common": COMMON, "further": FURTHER}[group].items():
        ours = [rocarray.array(part) for part in data]
        result = case(*ours)
        assert result.device is ours[0].device, name
        numpy.testing.assert_allclose(result.get(), case(*data), rtol=1e-9, atol=1e-11, strict=True, err_msg=name)
        print(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
