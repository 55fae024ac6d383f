import { pythonJson } from './python.ts'

const GRAPH = `import base64, numpy, onnx
from onnx import helper as h, numpy_helper
value = lambda name: h.make_tensor_value_info(name, 1, [2])
def branch(name):
    scale = numpy_helper.from_array(numpy.float32([2, 3]), name + "_scale")
    if given:
        scale = onnx.TensorProto(name=scale.name, data_type=1, dims=[2], data_location=1)
        scale.external_data.add(key="location", value=given)
    return h.make_graph([h.make_node("Mul", ["x", scale.name], [name])], name, [], [value(name)], [scale])
nodes = [
    h.make_node("ReduceMax", ["x"], ["most"], keepdims=0),
    h.make_node("Cast", ["most"], ["any"], to=9),
    h.make_node("If", ["any"], ["y"], then_branch=branch("then"), else_branch=branch("else")),
]
model = h.make_model(h.make_graph(nodes, "graph", [value("x")], [value("y")]), ir_version=8, opset_imports=[h.make_opsetid("", 17)])
result = base64.b64encode(model.SerializeToString()).decode()`

/** y = x * [2, 3], in either branch of an If. With `external`, the branches read their two floats from that file. */
export const branchingGraph = (external: string | null = null) => Buffer.from(pythonJson(GRAPH, external), 'base64')
