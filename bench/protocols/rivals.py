"""The ten classical rivals of the PCA-CNN-LSTM paper, with the settings of its table 9.

Reads a JSON list of folds, each {inputs, labels, tests}, and writes each model's predictions for all their tests.
"""

import json
import sys

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

SEED = {"random_state": 1}
ADA_TREE = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=25, max_depth=20)
MODELS = {
    "decision tree": DecisionTreeClassifier(
        criterion="entropy", max_depth=5, min_samples_leaf=5, max_leaf_nodes=30, **SEED
    ),
    "KNN": KNeighborsClassifier(9, p=5),
    "logistic regression": LogisticRegression(C=10, max_iter=1000),
    "naive Bayes": GaussianNB(),
    "SVM": SVC(C=10, gamma=0.01),
    # The paper's row for the forest repeats that of the SVM, so it runs with the library's defaults.
    "random forest": RandomForestClassifier(**SEED),
    "AdaBoost": AdaBoostClassifier(ADA_TREE, n_estimators=50, learning_rate=0.001, **SEED),
    "GBDT": GradientBoostingClassifier(
        learning_rate=0.05,
        max_depth=10,
        min_samples_leaf=70,
        min_samples_split=100,
        n_estimators=50,
        subsample=0.75,
        **SEED,
    ),
    "LightGBM": LGBMClassifier(
        learning_rate=0.005,
        max_depth=5,
        min_child_samples=60,
        n_estimators=800,
        subsample=0.6,
        subsample_freq=1,
        verbose=-1,
        n_jobs=1,
        **SEED,
    ),
    "XGBoost": XGBClassifier(
        max_depth=5, min_child_weight=5, n_estimators=200, subsample=0.85, learning_rate=0.025, n_jobs=1, **SEED
    ),
}

folds = [{key: np.array(values) for key, values in fold.items()} for fold in json.load(sys.stdin)]
json.dump(
    {
        name: np.concatenate(
            [model.fit(fold["inputs"], fold["labels"]).predict(fold["tests"]) for fold in folds]
        ).tolist()
        for name, model in MODELS.items()
    },
    sys.stdout,
)
