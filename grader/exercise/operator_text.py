"""Writes the calls that stand for operators in a plan as the operators that the case had."""

import ast

_FORMS = {
    **{"add": "a + b", "sub": "a - b", "mul": "a * b", "truediv": "a / b", "floordiv": "a // b", "mod": "a % b"},
    **{"pow": "a ** b", "matmul": "a @ b", "and_": "a & b", "or_": "a | b", "xor": "a ^ b", "lshift": "a << b"},
    **{"rshift": "a >> b", "eq": "a == b", "ne": "a != b", "lt": "a < b", "le": "a <= b", "gt": "a > b"},
    **{"ge": "a >= b", "neg": "-a", "pos": "+a", "invert": "~a", "not_": "not a", "is_": "a is b"},
    **{"is_not": "a is not b", "contains": "b in a", "setitem": "a[b] = c", "delitem": "del a[b]"},
}


def with_operators(line: str) -> str:
    """`operator.mul(operator.add(x, 1), 2)` becomes `(x + 1) * 2`. A line that was cut short stays as it is."""
    try:
        return ast.unparse(_Operators().visit(ast.parse(line))) if "operator." in line or "getattr(" in line else line
    except SyntaxError:
        return line


class _Operators(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self.generic_visit(node):
            case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name))]):
                return ast.Attribute(owner, name, ast.Load())
            case ast.Call(ast.Attribute(ast.Name("operator"), "call"), [function, *args], keywords):
                return ast.Call(function, args, keywords)
            case ast.Call(ast.Attribute(ast.Name("operator"), name), args) if name in _FORMS:
                form = ast.parse(_FORMS[name]).body[0]
                return _Operands(dict(zip("abc", args, strict=False))).visit(
                    form.value if isinstance(form, ast.Expr) else form
                )
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        return node.value if isinstance(node.value, ast.stmt) else node


class _Operands(ast.NodeTransformer):
    def __init__(self, operands: dict[str, ast.expr]) -> None:
        self.operands = operands

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self.operands.get(node.id, node)
