import pytest

from envgen.scaffold.ci.expressions import Evaluator, PartlyKnown
from envgen.scaffold.ci.files import Budget, PastLimit
from envgen.scaffold.ci.model import UNKNOWN
from envgen.scaffold.ci.strategy import combinations

CONTEXTS = {
    "matrix": {"os": "ubuntu-22.04", "std": 17, "tools": [{"cc": "gcc"}, {"cc": "clang"}]},
    "github": PartlyKnown(),
}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("matrix.OS == 'Ubuntu-22.04' && 'it''s' || 'other'", "it's"),
        ("matrix.absent || 'default'", "default"),
        ("matrix['std'] >= '14' && !matrix.absent", True),
        ("null == 0 && '' == false && 0x10 == 16", True),
        ("'a' == 0", False),
        ("format('{{{0}}}-{1}', matrix.std, true)", "{17}-true"),
        ("contains(fromJSON('[14, 17]'), matrix.std)", True),
        ("startsWith(matrix.os, 'UBUNTU') && endsWith(matrix.os, '.04')", True),
        ("join(matrix.tools.*.cc, '+')", "gcc+clang"),
        ("fromJSON(toJSON(matrix.tools))[1].cc", "clang"),
        ("case(matrix.std == 14, 'a', matrix.std == 17, 'b', 'c')", "b"),
        ("github.ref == 'main'", UNKNOWN),
        ("!secrets.TOKEN || 'a'", UNKNOWN),
        ("github.ref == 'main' && matrix.std == 20", False),
        ("format('a-{0}', github.sha)", f"a-{UNKNOWN}"),
        ("fromJSON('{true:\"ON\", false:\"OFF\"}')[matrix.os != '']", "ON"),
        ("fromJSON('[''a: b'', \"c,]\",]')[1]", "c,]"),
        ("fromJSON('12.0') > '9.2' && '12.0' < '9.2'", True),
        ("fromJSON('0.0') || NaN || -2.5e-1 < 0", True),
        ("'1_0' == 10 || 'inf' > 1 || NaN == NaN", False),
        ("matrix.tools == matrix.tools && fromJSON('[]') != fromJSON('[]')", True),
        ("join(fromJSON('[[1, 2], [3]]').*.*)", "1,2,3"),
        ("startsWith(format('ubuntu-{0}', github.sha), 'Ubuntu')", True),
        ("contains(format('ubuntu-{0}', github.sha), 'arm')", UNKNOWN),
        ("hashFiles('a')", UNKNOWN),
        ("matrix.os ==", UNKNOWN),
    ],
)
def test_expressions(expression, value):
    assert Evaluator(CONTEXTS, Budget()).evaluate(expression) == value


def test_only_a_whole_string_keeps_its_type():
    written = ["${{ matrix.std }}", "c++${{ matrix.std }} ${{ '}}' }}"]
    assert Evaluator(CONTEXTS, Budget()).value(written) == [17, "c++17 }}"]


@pytest.mark.parametrize("expression", ["(" * 5000, "!" * 5000, f"fromJSON('{'[' * 5000}')"])
def test_deep_nesting_meets_a_limit(expression):
    with pytest.raises(PastLimit):
        Evaluator({}, Budget()).evaluate(expression)


def test_include_extends_what_it_does_not_overwrite_and_else_adds():
    matrix = {
        "cc": ["gcc", "clang"],
        "sys": [{"std": 14, "name": "old"}, {"std": 20}],
        "exclude": [{"cc": "clang", "sys": {"std": 14}}],
        "include": [
            {"lto": False},
            {"cc": "clang", "lto": True},
            {"cc": "icx"},
            {"cc": "icx", "a": 1},
        ],
    }
    assert combinations(matrix, Budget()) == [
        {"cc": "gcc", "sys": {"std": 14, "name": "old"}, "lto": False},
        {"cc": "gcc", "sys": {"std": 20}, "lto": False},
        {"cc": "clang", "sys": {"std": 20}, "lto": True},
        {"cc": "icx"},
        {"cc": "icx", "a": 1},
    ]


def test_a_huge_matrix_is_not_multiplied():
    with pytest.raises(PastLimit):
        combinations({str(axis): [1, 2] for axis in range(60)}, Budget())
