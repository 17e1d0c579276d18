"""Real server processes, with tiny models."""

import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

import claimwire
from claimwire import Document, v1
from claimwire_cli.demo import starter_documents
from claimwire_protos import limits
from tests.conftest import SERVED

NO_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "optimum", "peft", "onnx", "sklearn"]))
from claimwire_cli.main import main
main()
"""


@contextmanager
def serving(*options):
    """In a process where importing PyTorch raises."""
    command = [sys.executable, "-c", NO_TORCH, "serve", "--listen=127.0.0.1:0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Serving"), line + process.stderr.read()
            yield process, line.split()[-1]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def address(tiny_options, tmp_path_factory):
    with serving(*tiny_options(*SERVED), "--corpus", tmp_path_factory.mktemp("corpus")) as (_, address):
        yield address


def test_every_call_is_served_without_pytorch(address):
    with claimwire.connect(address) as client:
        assert client.add_documents([Document(id="a", text="Ice melts in the sun.")]).added == 1
        for extractor, verifier in (("spans", "nli"), ("prompts", "gpt2")):
            checked = client.check("All the ice melts. Seas will rise.", extractor=extractor, verifier=verifier)
            assert [model.name for model in checked.provenance.models] == [extractor, "retriever", verifier]
            assert checked.provenance.corpus_revision == client.corpus_info().revision
        assert client.verify("Ice melts.").verification.evidence[0].document_id == "a"
        assert list(client.generate("Ice", max_tokens=2))[-1].tokens == 2
        info = client.info()
    assert ([model.name for model in info.models], info.limits["max_top_k"]) == (list(SERVED), limits.MAX_TOP_K)


def test_health_and_reflection_answer(address):
    with grpc.insecure_channel(address) as channel:
        for service in ("", "claimwire.v1.ClaimService"):
            assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service)).status == 1
        described = ProtoReflectionDescriptorDatabase(channel)
        assert {"claimwire.v1.ClaimService", "claimwire.v1.CorpusService"} <= set(described.get_services())
        assert (
            described.FindFileContainingSymbol("claimwire.v1.ClaimService").service[0].method[0].name == "CheckArticle"
        )


def test_a_second_server_on_the_port_refuses_to_start(address, cli, tiny_options):
    run = cli("serve", "--listen", address, "--models=retriever", *tiny_options("retriever"))
    assert (run.returncode, run.stderr) == (2, f"error: cannot listen on {address}. Is another server using it?\n")


def test_the_default_address_is_loopback_and_others_are_refused(cli):
    assert "default: 127.0.0.1:50051" in " ".join(cli("serve", "--help").stdout.split())
    assert "not a loopback address" in cli("serve", "--listen=0.0.0.0:50051").stderr


def test_sigterm_lets_an_accepted_call_finish(tiny_options):
    with (
        serving("--models=generator", *tiny_options("generator")) as (process, address),
        claimwire.connect(address) as client,
    ):
        stream = client.generate("Ice", max_tokens=490, seed=0)
        first = next(stream)
        process.send_signal(signal.SIGTERM)
        assert [first, *stream][-1].finish != v1.FINISH_UNSPECIFIED
        assert process.wait(30) == 0


@pytest.mark.parametrize(("extractor", "verifier"), [("spans", "nli"), ("prompts", "gpt2")])
def test_the_same_answer_alone_and_among_31_others(tiny_client, extractor, verifier):
    statements = [document.text for document in starter_documents()]
    articles = [" ".join(statements[n : n + 1 + n * 7 % 23]) for n in range(32)]

    def check(article):
        return tiny_client.check(article, max_claims=2, extractor=extractor, verifier=verifier)

    with ThreadPoolExecutor(32) as pool:
        together = list(pool.map(check, articles))
    assert sum(len(checked.claims) for checked in together) >= 16
    assert together == list(map(check, articles))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda client: client.check(" \n"), "the article is empty"),
        (lambda client: client.check("x" * 5_000_000), "the limit is 1,000,000"),
        (lambda client: client.check("x" * 40_000_000), "the limit is 33,554,432"),
        (lambda client: client.check("Ice.", max_claims=-1), "max_claims is -1"),
        (lambda client: client.check("Ice.", extractor="nli"), "must be spans or prompts"),
        (lambda client: client.verify("Ice.", verifier="spans"), "must be nli or gpt2"),
        (lambda client: client.verify("Ice.", passages=[""]), "passage 1 is empty"),
        (lambda client: client.verify("Ice.", passages=[]), "passages is empty"),
        (lambda client: client.search("ice", top_k=201), "from 1 to 200"),
        (lambda client: client.add_documents([Document(text="Ice.")]), "id is empty"),
        (lambda client: client.add_documents([Document(id="a", text="Ice.")] * 2), "2 documents have the id a"),
    ],
)
def test_bad_input_is_invalid_and_names_the_cause(tiny_client, call, message):
    with pytest.raises(claimwire.InvalidInputError, match=re.escape(message)):
        call(tiny_client)


@pytest.mark.parametrize("text", ["\n" * 900_000 + "Ice melts now.", "x" * 200_000, "\u200b", "... !!! ???"])
def test_odd_articles_are_served(tiny_client, text):
    assert tiny_client.extract(text).status != v1.STATUS_FAILED


def test_a_caller_s_own_passages_take_the_place_of_the_corpus(tiny_client):
    result = tiny_client.verify("Ice melts.", passages=["Ice is cold.", Document(id="b", text="Sun is hot.")])
    assert sorted(passage.document_id for passage in result.verification.evidence) == ["b", "passage 1"]
    assert not result.provenance.corpus_id


def test_adding_the_same_documents_again_changes_nothing(tiny_client):
    revision, answer = tiny_client.corpus_info().revision, tiny_client.add_documents(starter_documents())
    assert (answer.added, answer.replaced, answer.corpus.revision) == (0, 0, revision)


def test_a_flattened_table_is_no_claim_and_does_not_fail_its_article(tiny_client):
    table = "Yields " + ",".join(f"({n};{n % 7})" for n in range(130))
    checked = tiny_client.check(f"{table}\n\nAll the ice melts.", extractor="prompts")
    assert [claim.claim.text for claim in checked.claims] == ["All the ice melts."]
