"""The reader, on real Go programs that these tests start on loopback."""

import random
import re
import socket
import struct
import subprocess
import urllib.request
from contextlib import contextmanager, suppress

import pytest
from msgspec import structs

from fixturegen.cluster.processes import Wanted, copy_from_child, copy_from_node
from fixturegen.errors import Failure
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import Source
from fixturegen.memory.definitions import find_definitions
from fixturegen.memory.program import Program
from fixturegen.memory.snapshot import Region, Snapshot, regions_in
from fixturegen.runs.process import Process
from tests.rig.engine import quiet_run
from tests.support import peer, put, until

IDLE = "prometheus_target_interval_length_seconds"  # Prometheus has no target here.


def reading_of(port):
    with suppress(OSError):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{port}/metrics") as reply:
            return Reading(Source(component="program"), reply.read().decode())
    return None


@contextmanager
def running(folder, *argv):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (folder / "log").open("wb") as log:
        popen = subprocess.Popen([*argv, f"--web.listen-address=127.0.0.1:{port}"], cwd=folder, stderr=log)
    try:
        yield Process(argv[0].name, popen, folder / "log"), port
    finally:
        popen.kill()
        popen.wait()


def copy(process):
    return copy_from_child([process], Wanted(name=process.name))


# Between these two, Go changed its maps and the client changed its descriptors.
@pytest.fixture(scope="module", params=["prometheus", "prometheus-3"])
def prometheus(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    options = [f"--config.file={put(folder / 'empty.yml', '{}')}", f"--storage.tsdb.path={folder / 'data'}"]
    with running(folder, peer(f"{request.param}/usr/bin/prometheus"), *options) as (process, port):
        until(lambda: b"ready to receive web requests" in process.log.read_bytes(), "Prometheus")
        reading_of(port)  # Its histograms of requests appear only after one.
        yield process, reading_of(port).shapes


def test_a_list_has_what_was_served_and_what_is_idle_with_their_labels(prometheus):
    process, served = prometheus
    families = Program(copy(process)).registered(served)
    assert {name: set(families[name].labels) for name in served} == {
        name: shape.label_names for name, shape in served.items()
    }
    assert IDLE not in served
    assert families[IDLE].labels == ("interval",)
    assert Program(copy(process)).registered(served) == families


def test_the_served_families_prove_the_types_of_the_idle_ones(prometheus, request):
    process, served = prometheus
    program = Program(copy(process))
    families = program.with_types(program.registered(served), served)
    idle = {
        IDLE: "summary",
        "prometheus_rule_evaluations_total": "counter",
        # Prometheus 3 serves no vector of gauges here, so nothing proves that type.
        "prometheus_rule_group_rules": None if "prometheus-3" in request.node.name else "gauge",
    }
    assert not idle.keys() & served.keys()
    assert {name: families[name].type for name in idle} == idle
    assert families[IDLE].help == "Actual intervals between scrapes."


def test_a_type_or_a_bound_that_the_scrape_contradicts_is_not_known(prometheus):
    process, served = prometheus
    program, hidden = Program(copy(process)), "prometheus_http_response_size_bytes"
    others = {name: shape for name, shape in served.items() if name != hidden}

    def listed(**changes):
        shapes = {
            name: structs.replace(shape, **changes) if shape.type == "histogram" else shape
            for name, shape in others.items()
        }
        return program.with_types(program.registered(served), shapes)[hidden]

    assert (listed().type, listed().bounds) == ("histogram", served[hidden].bounds[:-1])
    assert (listed(bounds=(7.0,)).type, listed(bounds=(7.0,)).bounds) == ("histogram", None)
    no_histogram = {name: shape for name, shape in served.items() if shape.type != "histogram"}
    assert program.with_types(program.registered(served), no_histogram)[hidden].type is None


def test_the_commands_that_read_a_node_give_the_same_list(prometheus, own_cache, tmp_path):
    process, served = prometheus
    # This machine stands for the node, and its `ps` shows only the process that the test started.
    script = f'#!/bin/sh\n[ "$1" = ps ] && exec ps -p {process.popen.pid} "$4" "$5"\nexec "$@"\n'
    (inside := put(tmp_path / "inside", script)).chmod(0o755)
    with quiet_run() as run:
        memory = copy_from_node(run, [str(inside)], Wanted(name="prometheus"))
    assert Program(memory).registered(served) == Program(copy(process)).registered(served)


def spoilt(memory, old, new):
    contents = [bytes(content).replace(old, new) for content in memory._contents]
    return Snapshot(memory._regions, contents)


def test_a_registry_that_cannot_be_read_whole_gives_no_list(prometheus):
    process, served = prometheus
    memory = spoilt(copy(process), IDLE.encode(), IDLE.replace("_", " ").encode())
    with pytest.raises(Failure, match=r"no registry|without registering"):
        Program(memory).registered(served)


def test_labels_that_do_not_fit_their_hash_are_not_known(prometheus):
    process, served = prometheus
    memory = spoilt(copy(process), b"Actual intervals between scrapes", b"Actual intervals between shapes!")
    families = Program(memory).registered(served)
    assert (families[IDLE].registered, families[IDLE].labels) == (True, None)


def test_the_scrape_of_another_program_gets_no_list(prometheus):
    other = Reading(
        Source(component="etcd"), "# TYPE etcd_server_has_leader gauge\netcd_server_has_leader 1\n"
    )
    with pytest.raises(Failure, match="serves etcd_server_has_leader without registering it"):
        Program(copy(prometheus[0])).registered(other.shapes)


def test_a_program_that_makes_its_families_at_each_scrape_gets_no_list(tmp_path):
    """Their descriptors are still in memory, but those of its idle families are not."""
    exporter = peer("prometheus-node-exporter/usr/bin/prometheus-node-exporter")
    with running(tmp_path, exporter, "--collector.disable-defaults", "--collector.meminfo") as (
        process,
        port,
    ):
        served = until(lambda: reading_of(port), "the exporter").shapes
        with pytest.raises(Failure, match="without registering it"):
            Program(copy(process)).registered(served)


@pytest.mark.parametrize("seed", range(5))
def test_rubbish_with_many_pointers_declares_nothing(seed):
    """It has the words that lie beside a level of stability where that is the value of a label."""
    chance, start, size = random.Random(seed), 0xC000000000, 2**15
    texts = b"ALPHABETAsome_family_totala_label_name1.30.0"
    kinds = [
        lambda: [0] * chance.randrange(4),
        lambda: [start + 8 * chance.randrange(size)] * chance.randrange(4),
        lambda: [chance.randrange(9)],
        lambda: [chance.getrandbits(64), chance.getrandbits(64)],
        lambda: chance.choice([[0x400000, 5], [0x400009, 17], [0x40001A, 12], [0x400026, 6]]),
    ]
    words = [word for _ in range(size) for word in chance.choice(kinds)()][:size]
    regions = [Region(0x400000, len(texts), False), Region(start, 8 * size, True)]
    program = Program(memory := Snapshot(regions, [texts, struct.pack(f"<{size}Q", *words)]))
    assert program.unregistered([]) == {}
    assert find_definitions(memory) == (set(), set())
    with pytest.raises(Failure, match="no registry"):
        program.registered({})


def test_only_the_program_and_its_heap_are_copied():
    maps = """\
00400000-00500000 r-xp 00000000 fe:00 1 /opt/my bin/etcd
00500000-00600000 rw-p 00100000 fe:00 1 /opt/my bin/etcd
c000000000-c000400000 rw-p 00000000 00:00 0 [anon: Go: heap]
c000400000-c004000000 ---p 00000000 00:00 0
7f0000000000-7f0280000000 r--s 00000000 fe:00 2 /var/lib/etcd/member/snap/db
7f0300000000-7f0300001000 rw-p 00000000 00:00 0
7ffc00000000-7ffc00021000 rw-p 00000000 00:00 0 [stack]
"""
    assert [region.start for region in regions_in(maps)] == [0x400000, 0x500000, 0xC000000000, 0x7F0300000000]
    apart = maps.replace(
        "00500000-00600000 rw-p", "00500000-00600000 r--p"
    )  # The constants have their own part.
    assert [region.start for region in regions_in(apart)] == [0x500000, 0xC000000000, 0x7F0300000000]
    with pytest.raises(Failure, match="more than 4 GiB"):
        regions_in(re.sub("c000400000 rw", "c200000000 rw", maps))


def test_a_process_that_the_run_did_not_start_is_never_found(prometheus):
    with pytest.raises(Failure, match="not found"):
        copy_from_child([], Wanted(name="prometheus"))
