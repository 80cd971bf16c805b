from fixturegen.cluster.kubectl import complaint


def test_a_pod_that_is_not_ready_because_it_fits_nowhere_says_so():
    unscheduled = {
        "type": "PodScheduled",
        "status": "False",
        "reason": "Unschedulable",
        "message": "No room.",
    }
    pod = {"status": {"phase": "Pending", "conditions": [unscheduled]}}
    assert complaint(pod, "Ready") == "Unschedulable No room."
