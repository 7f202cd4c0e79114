"""Prints ONNX Runtime's CPU microseconds per score of a shipped model. floors.ts gives the job as JSON."""

import json
import os
import sys
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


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
        names = [name for name in weights if name.startswith(config["name"] + "/")]
        own = {name.split("/")[1].rstrip("_0123456789"): weights[name] for name in names}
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


job = json.load(sys.stdin)
folder = Path(job["folder"])
score = export_svm(folder) if (folder / "svm.json").exists() else export_network(folder)
rows = np.array(job["rows"], np.float32).reshape(-1, *job["shape"])
np.testing.assert_allclose(score(rows), job["scores"], rtol=1e-2, atol=1e-2)
start_s = time.process_time()
for _ in range(job["batches"]):
    score(rows)
print(1e6 * (time.process_time() - start_s) / job["batches"] / len(rows))
