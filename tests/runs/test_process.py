from fixturegen.runs.process import tail


def test_the_cause_of_a_kubeadm_failure_is_shown_and_not_its_stack():
    frames = (
        b"k8s.io/kubernetes/cmd/kubeadm/app.Run\n\tk8s.io/kubernetes/cmd/kubeadm/app/kubeadm.go:47\n" * 300
    )
    assert (
        tail(b"error execution phase wait-control-plane\n" + frames)
        == "  | error execution phase wait-control-plane"
    )
