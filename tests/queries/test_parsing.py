"""Real Prometheus 3 says what is PromQL."""

import subprocess

import promql_parser
import pytest

from fixturegen.queries.needs.parsing import Unreadable, names_in, parse
from fixturegen.queries.query import Query
from tests.support import peer

TAKEN = [
    "a_b > 1_000 + 0x1_F",
    "rate(a_b[1_000] @ 1_700_000_000)",
    r'a_b{c=~"[\\w-.]+", d="[5m * 2] 1_0"}',
    r"a_b{c!~`\Qa.b\E|[[a]|\101|\p{^Greek}`} # 1_ [",
    '{"a_b", "c.d"="e"}',
]
REFUSED = [
    "a_b[5m *]",
    "a_b[c_d * 2]",
    "a_b > 1__0",
    "a_b > 1_",
    "sum(a_b",
    "a_b default 0",
    "a_b offset (c_d)",
]


def query(expr, variables=None):
    return Query(file="", line=1, kind="alert", name="", expr=expr, variables=variables)


def is_read(expr):
    try:
        return bool(parse(query(expr)))
    except Unreadable:
        return False


def test_what_prometheus_takes_is_read_and_what_it_refuses_is_not():
    promtool = peer("prometheus-3/usr/bin/promtool")
    for expr in (*TAKEN, *REFUSED):
        command = [
            promtool,
            "--experimental",
            "promql",
            "format",
            expr,
        ]
        is_taken = subprocess.run(command, capture_output=True).returncode == 0
        assert is_read(expr) == is_taken == (expr in TAKEN), expr


@pytest.mark.parametrize(
    "expr",
    [
        "max_over_time(a_b[5m * 2])",
        "max_over_time(a_b[(1h + 30m) / 2:1m * 2])",
        "rate(a_b[5m] offset (5m * (1 + 1))) + a_b offset -(1h / 2)",
        "increase(a_b[5m] anchored)",
        "rate(a_b[5m] smoothed) + a_b smoothed",
        "rate(a_b[max(step(), 5m)] offset step())",
        'histogram_quantiles(a_b, "q", 0.5, 0.9)',
        "histogram_count(a_b </ 0.5)",
    ],
)
def test_the_experimental_syntax_is_read(expr):
    (tree,) = parse(query(expr))
    assert "a_b" in str(tree)


def test_a_pattern_that_only_go_takes_is_kept_as_it_is():
    (tree,) = parse(query(r'sum(rate(a_b{c=~"[\\w-.]+", d="e"}[5m * 2]))'))
    matchers = tree.expr.args[0].vector_selector.matchers.matchers
    assert [(each.op, each.value) for each in matchers] == [
        (promql_parser.MatchOp.Re, r"[\w-.]+"),
        (promql_parser.MatchOp.Equal, "e"),
    ]


def test_the_names_of_a_query_that_cannot_be_parsed_are_found():
    expr = 'range_max(a_b{c_d="e_f"}) by (g_h) default {__name__=~"i_j|k_l"} + m:n + $o_p + ( # q_r'
    assert names_in(query(expr, {"o_p": ["s_t"]})) == ["a_b", "m:n", "s_t", "i_j", "k_l"]
