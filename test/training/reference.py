"""Reads {inputs, labels} as JSON, and answers with what SciPy, scikit-learn and imbalanced-learn make of them."""

import json
import sys

import numpy as np
from imblearn.over_sampling import SVMSMOTE
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


class WatchedSmote(SVMSMOTE):
    """Notes which rows it samples from: those in danger are interpolated, the safe ones extrapolated."""

    def _make_samples(self, X, y_dtype, y_type, nn_data, nn_num, n_samples, step_size=1.0, y=None):
        origins["danger" if step_size > 0 else "safe"] = X.tolist()
        return super()._make_samples(X, y_dtype, y_type, nn_data, nn_num, n_samples, step_size, y)


given = json.load(sys.stdin)
inputs, labels = np.array(given["inputs"]), np.array(given["labels"])
origins = {}
scaled = StandardScaler().fit_transform(inputs)
pca = PCA(n_components=0.91, svd_solver="full").fit(scaled)
made = [
    WatchedSmote(k_neighbors=5, m_neighbors=10, random_state=seed).fit_resample(scaled, labels)[0][len(labels) :]
    for seed in range(20)
]
json.dump(
    {
        "spearman": [spearmanr(column, labels).statistic for column in inputs.T],
        "scaled": scaled.tolist(),
        "shares": pca.explained_variance_ratio_.tolist(),
        "projected": pca.transform(scaled).tolist(),
        "decisions": SVC(C=3, gamma=0.091).fit(scaled, labels).decision_function(scaled).tolist(),
        "made": np.vstack(made).tolist(),
        **origins,
    },
    sys.stdout,
)
