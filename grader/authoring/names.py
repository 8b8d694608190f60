"""Reads the names in questions.py without running it, where its text settles them."""

import ast

Function = ast.FunctionDef


def marked_questions(tree: ast.Module) -> list[Function]:
    functions = [node for node in tree.body if isinstance(node, Function)]
    return [
        node for node in functions if any(ast.unparse(mark).startswith("question(") for mark in node.decorator_list)
    ]


def graded_names(tree: ast.Module) -> tuple[str, ...] | None:
    """Each NAME of `nb.NAME`, in order. None if the notebook could also be reached in some other way."""
    nodes, questions = list(ast.walk(tree)), marked_questions(tree)
    parameters = {node.name: [it.arg for it in node.args.args] for node in nodes if isinstance(node, Function)}
    words = [node.id for node in nodes if isinstance(node, ast.Name)]
    if not questions or words.count("question") != len(questions):
        return None
    if any(parameters[question.name][:1] != ["nb"] for question in questions):
        return None
    found, passed = [], 0
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name("nb"), name):
                found.append((node.lineno, node.col_offset, name))
            case ast.Call(ast.Name(helper), args):
                pairs = zip(args, parameters.get(helper, []), strict=False)
                passed += sum(isinstance(arg, ast.Name) and arg.id == parameter == "nb" for arg, parameter in pairs)
    if words.count("nb") != len(found) + passed:
        return None
    return tuple(dict.fromkeys(name for *_, name in sorted(found)))
