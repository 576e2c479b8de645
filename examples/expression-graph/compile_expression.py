"""Turn a Python expression of square matrices into an ONNX model."""

import gast
from onnx import helper, numpy_helper

OPERATORS = {gast.Add: "Add", gast.MatMult: "MatMul"}


def compile_expression(text, matrices):
    nodes = []

    def visit(tree):
        if isinstance(tree, gast.Name):
            return tree.id
        if not isinstance(tree, gast.BinOp) or type(tree.op) not in OPERATORS:
            raise ValueError(f"only names, + and @ are allowed in {text!r}")
        inputs = [visit(tree.left), visit(tree.right)]
        output = f"%{len(nodes)}"
        nodes.append(helper.make_node(OPERATORS[type(tree.op)], inputs, [output]))
        return output

    result = helper.make_empty_tensor_value_info(visit(gast.parse(text).body[0].value))
    constants = [numpy_helper.from_array(value, name) for name, value in matrices.items()]
    return helper.make_model(helper.make_graph(nodes, "expression", [], [result], constants))
