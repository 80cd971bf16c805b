import pytest

from fixturegen.errors import Failure
from fixturegen.version import parse_release, parse_version
from tests.queries.support import rule_file
from tests.support import fixturegen, put


@pytest.mark.parametrize(
    ("text", "release"),
    [
        ("v1.34.1-eks-0a1b2c3", "1.34.1"),
        ("v1.34.1+k3s1", "1.34.1"),
        ("1.34.1-gke.1000", "1.34.1"),
        ("v1.34.1+rke2r1", "1.34.1"),
        (" v1.34.12+vmware.1-fips\n", "1.34.12"),
        ("v1.38.0-rc.1+k3s1", "1.38.0-rc.1"),
    ],
)
def test_a_version_is_taken_as_kubectl_prints_it(text, release):
    assert str(parse_release(text)) == release
    assert str(parse_version(text)) == f"v{release.partition('-')[0]}"


@pytest.mark.parametrize("text", ["v1.38.0-rc1", "1.34-1.35", "1.34.1-", "1.34.1 eks", "1.34.1+$(id)"])
def test_what_only_looks_like_one_is_refused(text):
    for parse in (parse_release, parse_version):
        with pytest.raises(Failure, match="not a Kubernetes version"):
            parse(text)


def test_a_named_patch_release_is_told_which_one_the_fixtures_are_from(root, tmp_path):
    said = "For v1.34.1+k3s1, the fixtures of 1.34 are used. They are from v1.34.3."
    rules = put(tmp_path / "rules.yml", rule_file("scheduler_pending_pods"))
    for arguments in (
        ["diff", "1.33", "v1.34.1+k3s1"],
        ["queries", rules, "--from=1.33", "--to=v1.34.1+k3s1"],
    ):
        result = fixturegen(*arguments, root=root)
        assert (result.code, said in result.out, "fixtures of 1.33" in result.out) == (0, True, False)
    assert fixturegen("diff", "1.33", "v1.34.1+k3s1", "--format=json", root=root).json["verdicts"]
