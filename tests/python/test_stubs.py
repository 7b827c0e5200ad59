"""The type stubs and the docstrings keep up with the module."""

import ast
import inspect
import re
from pathlib import Path

import pytest

import trellis
from trellis import _core

STUBS = ast.parse(Path(trellis.__file__).with_name("_core.pyi").read_text())


def defined(node):
    kinds = (ast.FunctionDef, ast.ClassDef)
    return {child.name: child for child in node.body if isinstance(child, kinds)}


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_every_name_has_a_stub():
    assert public(defined(STUBS)) == public(vars(_core))


@pytest.mark.parametrize("name", sorted(public(vars(_core))))
def test_stubs_have_the_same_members_and_arguments(name):
    stub, real = defined(STUBS)[name], getattr(_core, name)
    pairs = [(stub, real)]
    if isinstance(stub, ast.ClassDef):
        assert public(defined(stub)) == public(vars(real))
        pairs = [(member, vars(real)[key]) for key, member in defined(stub).items()]
    for member, function in pairs:
        if hasattr(function, "__nb_signature__") and not member.args.posonlyargs:
            bound = re.findall(r"[(,] ?(\w+):", function.__nb_signature__[0][0])
            assert [one.arg for one in member.args.args if one.arg != "self"] == bound, member.name


@pytest.mark.parametrize("name", sorted(public(trellis.__all__)))
def test_everything_public_is_documented(name):
    thing = getattr(trellis, name)
    assert thing.__doc__
    for key, member in vars(thing).items() if inspect.isclass(thing) else ():
        if public([key]) and hasattr(member, "__nb_signature__"):
            assert member.__nb_signature__[0][1], key
        elif public([key]) and (callable(member) or isinstance(member, property)):
            assert member.__doc__, key
