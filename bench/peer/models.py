"""The shipped models, exported to ONNX at start-up, and the step from their scores to votes."""

import json
import os
from math import exp, inf
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from fusion import Check, Vote

MODELS = Path(__file__).parents[2] / "models"
SUSTAINED_SCORES = 3
FAR_BELOW = 2
ROW_INTERVAL_S = 0.9


class Graph:
    """A chain of ONNX nodes."""

    def __init__(self):
        self.nodes, self.constants, self.last = [], [], "x"

    def name_of(self, value):
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator, *inputs, unused_outputs=0, **attributes):
        names = [self.last, *map(self.name_of, inputs)]
        self.last = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [""] * unused_outputs + [self.last], **attributes))
        return self.last

    def compiled(self):
        ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("x", self.last)]
        graph = helper.make_graph(self.nodes, "model", *ends, self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        options = onnxruntime.SessionOptions()
        # More threads would spin, which costs CPU time.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        return lambda rows: session.run(None, {"x": rows})[0].ravel()


def export_svm(folder):
    """As matrix products, which ONNX Runtime runs several times faster than its SVMClassifier."""
    svm = json.loads((folder / "svm.json").read_text())
    vectors, gamma, graph = np.array(svm["vectors"]), float(svm["gamma"]), Graph()
    graph.add("ReduceSumSquare", axes=[1])
    own = graph.add("Mul", gamma)
    graph.last = "x"
    graph.add("Gemm", 2 * gamma * vectors.T, -gamma * (vectors**2).sum(axis=1))
    graph.add("Sub", own)
    graph.add("Exp")
    graph.add("Gemm", np.array(svm["coefficients"])[:, None], [float(svm["intercept"])])
    return graph.compiled()


def export_network(folder):
    saved = json.loads((folder / "model.json").read_text())
    values, weights = np.fromfile(folder / "weights.bin", np.float32), {}
    for entry in saved["weightsManifest"][0]["weights"]:
        size = np.prod(entry["shape"])
        weights[entry["name"]], values = (
            values[:size].reshape(entry["shape"]),
            values[size:],
        )
    graph = Graph()
    for layer in saved["modelTopology"]["config"]["layers"]:
        kind, config = layer["class_name"], layer["config"]
        own = {name.split("/")[1]: array for name, array in weights.items() if name.startswith(config["name"] + "/")}
        if kind == "Dense" or config.get("kernel_size") == [1]:
            graph.add("MatMul", own["kernel"].reshape(own["kernel"].shape[-2:]))
            graph.add("Add", own["bias"])
        elif kind == "PReLU":
            graph.add("PRelu", own["alpha"])
        elif kind == "LSTM":
            # Keras orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
            kernel, recurrent, bias = (
                np.concatenate([np.split(own[name].T, 4)[gate] for gate in (0, 3, 1, 2)])[None]
                for name in ("kernel", "recurrent_kernel", "bias")
            )
            graph.add("Transpose", perm=[1, 0, 2])
            graph.add(
                "LSTM",
                kernel,
                recurrent,
                np.hstack([bias, 0 * bias]),
                unused_outputs=1,
                hidden_size=config["units"],
            )
        elif config.get("pool_size") != [1]:
            raise NotImplementedError(kind)
    graph.add("MatMul", [[-1.0], [1.0]])
    return graph.compiled()


class Model:
    def __init__(self, detector, feature_set, aspect):
        folder = MODELS / detector / feature_set
        manifest = json.loads((folder / "manifest.json").read_text())
        steps = manifest["preprocessing"]
        self.features = [manifest["features"][column] for column in steps["columns"]]
        self.means, self.deviations = (
            np.array(steps["means"])[:, None],
            np.array(steps["deviations"])[:, None],
        )
        self.axes = steps["axes"] and np.array(steps["axes"])
        self.threshold, self.window = (
            manifest["settings"]["threshold"],
            manifest["settings"]["window"],
        )
        self.check = Check(detector, "score", aspect, "score", **manifest["vote"])
        self.score = export_svm(folder) if detector == "c-svm" else export_network(folder)

    def prepare(self, columns):
        """Normalization and PCA: from an array for each feature's name to rows of the model's inputs."""
        scores = (np.array([columns[name] for name in self.features]) - self.means) / self.deviations
        scores[np.isnan(scores)] = 0
        return (scores if self.axes is None else self.axes @ scores).T.astype(np.float32, order="C")


def logistic(score):
    return 1 / (1 + exp(-score))


class Decision:
    """One learned detector's state for one device."""

    def __init__(self):
        self.recent = [-inf] * SUSTAINED_SCORES
        self.row_at_s = -inf
        self.resting = 0
        self.window = None

    def take_score(self, score):
        self.recent = [*self.recent[1:], score]

    def vote(self, model, frame):
        if frame.time_s - self.row_at_s > 1 + 2 * frame.interval_s:
            return Vote(model.check, abstains="no rows")
        return Vote(model.check, logistic(min(self.recent)), logistic(model.threshold))


def score_windows(model, decisions, rows, resting_rows):
    """Slides each device's window on by its row, and scores in one call those that are not resting."""
    for decision, row in zip(decisions, rows):
        decision.window = [row] * model.window if decision.window is None else [*decision.window[1:], row]
        decision.resting -= 1
    awake = [decision for decision in decisions if decision.resting < 0]
    if not awake:
        return
    for decision, score in zip(awake, model.score(np.array([decision.window for decision in awake])).tolist()):
        decision.take_score(score)
        decision.resting = resting_rows if score < model.threshold - FAR_BELOW else 0
