from fixturegen.root.recording import Recording
from fixturegen.serving.addresses import Redirect, lead_to_listeners


def test_each_replayed_port_of_a_service_leads_to_its_own_listener():
    ports = [{"port": 8080}, {"port": 8081}, {"port": 53}]
    endpoints = {
        "metadata": {"name": "two"},
        "subsets": [{"addresses": [{"ip": "127.0.1.5"}], "ports": ports}],
    }
    recording = Recording(format=1, api={"/api": {}, "/api/v1/endpoints": {"items": [endpoints]}}, kubelet={})
    services = [Redirect("two", 8080, 40000), Redirect("two", 8081, 40001)]
    lead_to_listeners(recording, api_port=1, kubelet_port=2, services=services)
    assert [port["port"] for port in ports] == [40000, 40001, 53]
