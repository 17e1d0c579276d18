import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from claimwire import Document, v1
from claimwire_cli import options
from claimwire_cli.demo import starter_documents
from claimwire_cli.fetching import hosts, web
from claimwire_cli.readers import Reading
from claimwire_cli.scoring.results import ResultsFile
from claimwire_cli.scoring.round import Round
from claimwire_cli.scoring.scorers import Checker
from claimwire_protos.results import result_for
from tests.documents import PAGE, rss
from tests.processes import serving, site, until
from tests.published import write_lines

STATEMENTS = [document.text for document in starter_documents()]


def records(count):
    return [{"id": str(n), "text": f"Story {n}. " + " ".join(STATEMENTS[n % 130 :][:8])} for n in range(count)]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def item(guid, title, link="", body=""):
    return f"<guid>{guid}</guid><title>{title}</title><link>{link}</link><description>{body}</description>"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results.jsonl"


@pytest.fixture
def score(cli, tiny_client, out):
    return lambda *arguments, **more: cli("score", *arguments, "--out", out, "--server", tiny_client.address, **more)


def in_background(*arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "claimwire_cli", "score", *map(str, arguments)], stderr=subprocess.DEVNULL
    )


def test_it_writes_the_lines_of_check_and_a_second_run_adds_only_what_is_new(score, cli, tiny_client, tmp_path, out):
    given = write_lines(tmp_path / "in.jsonl", records(5))
    assert score(given).stderr.startswith("5 read. Claims: ")
    assert out.read_text() == cli("check", given, "--json", "--server", tiny_client.address).stdout
    before = out.read_text()
    write_lines(given, records(7))
    assert "5 already scored" in score(tmp_path).stderr
    assert (out.read_text().startswith(before), [line["id"] for line in lines(out)]) == (True, [*"0123456"])


def test_killed_again_and_again_it_ends_with_every_article_once(score, tiny_client, tmp_path, out):
    given = write_lines(tmp_path / "in.jsonl", records(150))
    for size in (1, 150_000, 400_000):
        with in_background(given, "--out", out, "--server", tiny_client.address) as job:
            until(lambda size=size: out.exists() and out.stat().st_size >= size)
            job.kill()
        with out.open("r+b") as file:  # As if the kill had come in the middle of a line.
            file.truncate(out.stat().st_size - 100)
    assert score(given).returncode == 0
    assert [line["id"] for line in lines(out)] == [str(n) for n in range(150)]


def test_a_failure_stands_once_and_goes_when_its_cause_does(score, tmp_path, out):
    given, rows = tmp_path / "in.jsonl", list(map(json.dumps, records(3)))
    given.write_text("\n".join([rows[0], rows[1][:-1], rows[2], json.dumps({"id": "long", "text": "x" * 1_000_001})]))
    with site(lambda _: (500, {}, "") if is_down else rss(item(9, "The sea is rising fast."))) as (url, _):
        is_down = True
        assert [score(given, url).returncode for _ in range(2)] == [1, 1]
        assert [line["status"][7:] for line in lines(out)] == ["OK", "FAILED", "OK", "FAILED", "FAILED"]
        assert "line 2" in lines(out)[1]["reason"]
        is_down = False
        given.write_text("\n".join([*rows, json.dumps({"id": "long", "text": "Short now."})]))
        assert score(given, url).returncode == 0
    assert [(line["id"], line["status"]) for line in lines(out)] == [
        (id_, "STATUS_OK") for id_ in ("0", "2", "1", "long", "9")
    ]


@pytest.mark.parametrize(
    "content",
    ['{"id": 1, "text": "Mine."}', "my notes\n", '{"status": "STATUS_OK", "claims": [], "format_version": 2}\n'],
)
def test_a_file_that_it_cannot_go_on_with_is_left_as_it_is(score, out, content):
    out.write_text(content)
    run = score("-", stdin="Ice melts.")
    assert (run.returncode, "line 1" in run.stderr, out.read_text()) == (2, True, content)


def test_two_runs_cannot_write_one_file(score, out):
    with ResultsFile.for_writing(out):
        assert "another `claimwire score`" in score("-", stdin="Ice melts.").stderr


def test_results_stored_in_format_1_open_whole():
    with ResultsFile.for_reading(Path(__file__).with_name("format_1.jsonl")) as results:
        checked, skipped = results
    assert (checked.claims[0].verification.verdict, skipped.status) == (v1.VERDICT_REFUTES, v1.STATUS_SKIPPED)
    assert checked.text[checked.claims[0].claim.start : checked.claims[0].claim.end] == checked.claims[0].claim.text


def test_a_story_is_scored_once_whatever_its_guid(score, tmp_path, out):
    for items in (
        [item(1, "Ice melts.", "https://a.example/ice"), item(2, "Seas rise.")],
        [
            item(1, "Snow falls.", "https://a.example/snow"),
            item(3, "Seas rise."),
            item(4, "Ice melts.", "https://a.example/ice?utm_x=1", "Edited."),
        ],
    ):
        (tmp_path / "feed.rss").write_text(rss(*items))
        score(tmp_path / "feed.rss")
    assert [line["title"] for line in lines(out)] == ["Ice melts.", "Seas rise.", "Snow falls."]
    assert (lines(out)[0]["teaser_only"], lines(out)[0]["reason"]) == (True, "only the feed's teaser was read")


def one_round(tiny_client, out, inputs, pages=None, current=None):
    checker, sent = Checker(options.Extracting(), options.Judging(), options.Target()), []

    def spy(steps):
        return checker.score(tiny_client, (sent.append(step) or step for step in steps))

    with ResultsFile.for_writing(out) as results:
        list(
            Round(results, pages).run(Reading(list(map(str, inputs))), current and checker.provenance(tiny_client), spy)
        )
        results.compact()
    return [step for step in sent if isinstance(step, Document)]


def test_a_story_that_several_outlets_carry_is_computed_once_and_listed_for_each(tiny_client, tmp_path, out):
    text = records(1)[0]["text"]
    rows = [{"id": host, "url": f"https://{host}.example/x", "text": text} for host in "abc"]
    assert len(one_round(tiny_client, out, [write_lines(tmp_path / "in.jsonl", rows)])) == 1
    with ResultsFile.for_reading(out) as results:
        assert list(results) == [tiny_client.check(Document(**row)) for row in rows]


def test_full_text_takes_the_page_keeps_a_teaser_that_is_barred_and_retries_what_may_come_back(
    tiny_client, tmp_path, out, monkeypatch
):
    monkeypatch.setattr(web, "SECONDS_PER_HOST", 0)
    real = hosts.public_addresses
    monkeypatch.setattr(hosts, "public_addresses", lambda host: ["127.0.0.1"] if host == "news.example" else real(host))
    answers = {"/robots.txt": "User-agent: *\nDisallow: /barred", "/down": (500, {}, "")}
    with site(lambda request: answers.get(request.path, PAGE)) as (url, requests):
        links = [
            f"{url.replace('127.0.0.1', 'news.example')}/{path}" for path in ("early", "open", "barred", "down")
        ] + [f"{url}/private"]
        (feed := tmp_path / "feed.rss").write_text(rss(item(0, "Story 0", links[0], "A teaser.")))
        one_round(tiny_client, out, [feed])
        feed.write_text(rss(*(item(n, f"Story {n}", link, "A teaser.") for n, link in enumerate(links))))
        one_round(tiny_client, out, [feed], web.Web())
        assert [(line["status"][7:], "10^6 km^2" in line["text"]) for line in lines(out)] == [
            ("OK", False),
            ("OK", True),
            ("OK", False),
            ("FAILED", False),
            ("OK", False),
        ]
        del answers["/down"]
        one_round(tiny_client, out, [feed], web.Web(), current=True)
    assert {line["id"]: line["teaser_only"] for line in lines(out)} == {
        "0": False,
        "1": False,
        "2": True,
        "3": False,
        "4": True,
    }
    assert len(lines(out)) == 5
    assert sorted(request.path for request in requests if "robots" not in request.path) == [
        "/down",
        "/down",
        "/early",
        "/open",
    ]


def test_watch_takes_new_files_and_documents_and_rescore_redoes_only_old_lines(cli, tiny_options, tmp_path, out):
    (inbox := tmp_path / "inbox").mkdir()
    models = "--corpus", tmp_path / "corpus", *tiny_options("spans", "retriever", "nli")
    cli("corpus", "add", "-", *models, stdin="Ice melts.")
    with in_background(inbox, "--out", out, "--watch", "--every=1", *models) as job:
        for number, record in enumerate(records(2), start=1):
            write_lines(tmp_path / "new", [record]).rename(inbox / f"{number}.jsonl")
            until(lambda number=number: out.exists() and out.read_text().count("\n") == number)
            if number == 1:
                cli("corpus", "add", "-", *models, stdin="Seas rise.")
        job.send_signal(signal.SIGINT)
    first, second = lines(out)
    assert [line["provenance"]["corpus_revision"] for line in (first, second)] == [1, 2]
    assert cli("score", "--out", out, "--rescore", *models).stderr.startswith("1 read")
    assert [(line["id"], line["provenance"]["corpus_revision"]) for line in lines(out)] == [("1", 2), ("0", 2)]
    assert lines(tmp_path / "results.jsonl.replaced") == [first]


def test_a_kill_between_a_new_line_and_the_compaction_leaves_one_living_line(out):
    with ResultsFile.for_writing(out) as results:
        for status in (v1.STATUS_FAILED, v1.STATUS_OK, v1.STATUS_SKIPPED):
            results.append(result_for(Document(id="a"), status))
    with ResultsFile.for_reading(out) as results:
        assert [line.status for line in results] == [v1.STATUS_SKIPPED]


def test_an_empty_corpus_stops_the_run_and_fails_no_article(cli, tiny_options, tmp_path, out):
    with serving(
        "--models=spans,retriever,nli", *tiny_options("spans", "retriever", "nli"), f"--corpus={tmp_path}"
    ) as server:
        run = cli("score", "-", "--out", out, "--server", server.address, stdin="Ice melts.")
    assert (run.returncode, "is empty" in run.stderr, out.read_text()) == (2, True, "")


TWO_NODES = """
import sys
from claimwire_cli.scoring.cluster import private_cluster
with private_cluster():
    from ray.cluster_utils import Cluster
    cluster = Cluster()
    for _ in range(2):
        cluster.add_node(num_cpus=1, object_store_memory=10**8, include_dashboard=False)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


def test_on_two_ray_nodes_the_results_are_the_plain_run_s_also_when_a_worker_is_killed(
    cli, tiny_options, tmp_path, out, monkeypatch
):
    psutil = pytest.importorskip("psutil")
    models = "--corpus", tmp_path / "corpus", *tiny_options("spans", "retriever", "nli")
    cli("corpus", "add", write_lines(tmp_path / "facts.jsonl", [{"text": text} for text in STATEMENTS]), *models)
    given = write_lines(tmp_path / "in.jsonl", [*records(300), {"text": ""}, records(1)[0] | {"id": "copy"}])
    cli("score", given, "--out", tmp_path / "plain.jsonl", *models)
    for name, value in {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": "0" * 64,
    }.items():
        monkeypatch.setenv(name, value)
    with subprocess.Popen(
        [sys.executable, "-c", TWO_NODES], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as cluster:
        monkeypatch.setenv("RAY_ADDRESS", address := cluster.stdout.readline().strip())
        assert address.startswith("127.0.0.1:")

        def processes(word):
            return [
                each
                for each in psutil.Process(cluster.pid).children(True)
                if each.status() != "zombie" and word in " ".join(each.cmdline())
            ]

        assert processes("dashboard.py") == []
        with in_background(given, "--out", out, "--ray", *models) as job:
            servers = until(lambda: len(found := processes("--parent=")) == 2 and out.stat().st_size and found, 240)
            os.kill(servers[0].ppid(), signal.SIGKILL)
            assert len(lines(out)) < 300
            assert job.wait(240) == 1
    assert out.read_text() == (tmp_path / "plain.jsonl").read_text()
