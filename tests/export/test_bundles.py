import asyncio
import json
import shutil

import numpy as np
import onnx
import pytest
import torch
from transformers import DPRContextEncoder, DPRQuestionEncoder

from claimwire_export import bundling, cache
from claimwire_export.bundling import export_bundle
from claimwire_server.corpus.retriever import Retriever, embed
from claimwire_server.errors import SetupError
from claimwire_server.models import load_models
from claimwire_server.runtime.bundle import GRAPH_FILE, Bundle, file_hash
from claimwire_server.runtime.device import Device
from claimwire_server.runtime.encoder import Encoder
from claimwire_server.runtime.probe import relative_error
from claimwire_server.runtime.session import open_session
from claimwire_server.runtime.vocabulary import Tokens
from claimwire_training.checkpoints import load_vocabulary
from claimwire_training.torch_model import TorchModel
from tests.tiny import role_of

ENCODERS = ["spans", "retriever", "nli", "nli-bert", "gpt2"]


def random_inputs(lengths, second=0):
    rng = np.random.default_rng(0)
    return [Tokens(rng.integers(1000, 9000, length).tolist(), min(second, length - 1)) for length in lengths]


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("fp16", 0.01), ("int8", 0.12)])
def test_an_encoder_agrees_with_pytorch_at_other_lengths_and_batch_sizes(
    tiny_bundle, tiny_checkpoint, name, precision, tolerance
):
    encoder = Encoder(tiny_bundle(name, precision) / GRAPH_FILE)
    reference = TorchModel(role_of(name), str(tiny_checkpoint(name)))
    found, expected = [], []
    for lengths in ([1], [256], [3, 64, 17, 130, 65]):
        inputs = random_inputs(lengths, second=2 if name == "nli-bert" else 0)
        for tokens, ours in zip(inputs, encoder.run(inputs), strict=True):
            expected.append(reference.outputs([tokens])[0])
            found.append(ours[: len(expected[-1])])
    assert relative_error(np.concatenate(found), np.concatenate(expected)) < tolerance


@pytest.mark.parametrize("name", ENCODERS)
def test_an_int8_output_is_the_same_to_the_bit_alone_and_in_a_batch(tiny_bundle, name):
    encoder, inputs = Encoder(tiny_bundle(name) / GRAPH_FILE), random_inputs([41, 48, 44, 47, 42])
    assert len({Device().padded(len(tokens.ids)) for tokens in inputs}) == 1
    for tokens, batched in zip(inputs, encoder.run(inputs), strict=True):
        np.testing.assert_array_equal(encoder.run([tokens])[0], batched)


@pytest.mark.parametrize("name", [*ENCODERS, "generator", "prompts", "longformer"])
def test_int8_graphs_use_fused_attention_and_integer_matrices_and_tables(tiny_bundle, name):
    graph = onnx.load(tiny_bundle(name) / GRAPH_FILE, load_external_data=False).graph
    operators = {node.op_type for node in graph.node}
    assert "MatMulIntegerToFloat" in operators
    assert operators & {"MultiHeadAttention", "GroupQueryAttention"}
    assert all(
        weight.data_type == onnx.TensorProto.INT8
        for weight in graph.initializer
        if len(weight.dims) == 2 and max(weight.dims) > 10_000 and min(weight.dims) > 1
    )


def test_the_largest_int8_products_are_exact_on_this_processor(tmp_path):
    model = onnx.parser.parse_model(
        """<ir_version: 9, opset_import: ["": 20, "com.microsoft": 1]>
        product (uint8[4, 64] x) => (float[4, 16] y) <float one = {1}, uint8 middle = {128}>
        { y = com.microsoft.MatMulIntegerToFloat(x, w, one, one, middle) }"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.full((64, 16), 127, np.int8), "w"))
    onnx.save(model, tmp_path / GRAPH_FILE)
    product = open_session(tmp_path / GRAPH_FILE, Device(), 1).run({"x": np.full((4, 64), 255, np.uint8)})
    assert (product == 64 * 127 * 127).all()


def test_an_export_that_fails_its_check_leaves_nothing(tiny_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setitem(bundling.TOLERANCES, "int8", 1e-9)
    with pytest.raises(SetupError, match="no bundle was written"):
        export_bundle("retriever", str(tiny_checkpoint("retriever")), "int8", tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("role", "name", "message"),
    [
        ("retriever", "generator", "needs bert"),
        ("spans", "prompts", "claimwire train extractor"),
        ("nli", "retriever", "entailment"),
        ("gpt2", "generator", "claimwire train verifier"),
    ],
)
def test_a_checkpoint_that_cannot_take_the_role_is_refused(tiny_checkpoint, tmp_path, role, name, message):
    with pytest.raises(SetupError, match=message):
        export_bundle(role, str(tiny_checkpoint(name)), "int8", tmp_path / "out")


def test_an_existing_folder_is_never_overwritten(tiny_checkpoint, tmp_path):
    with pytest.raises(SetupError, match="already exists"):
        export_bundle("retriever", str(tiny_checkpoint("retriever")), "int8", tmp_path)


@pytest.fixture
def copied(tiny_bundle, tmp_path):
    return shutil.copytree(tiny_bundle("retriever"), tmp_path / "copied")


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "manifest.json").read_text())
    edit(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda folder: (folder / "model.onnx_data").write_bytes((folder / "model.onnx_data").read_bytes()[:-1]),
            "model.onnx_data does not match",
        ),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json: No such file"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest.json is not valid"),
        (lambda folder: edit_manifest(folder, lambda manifest: manifest.update(format_version=9)), "has format 9"),
        (lambda folder: edit_manifest(folder, lambda manifest: manifest.update(model="nli")), "holds the model nli"),
    ],
)
def test_a_cut_or_altered_bundle_is_refused_by_name(copied, damage, message):
    damage(copied)
    with pytest.raises(SetupError, match=f"bundle {copied} .*{message}"):
        Bundle.open(copied, "retriever")


def test_a_bundle_that_computes_differently_here_is_refused(copied):
    with np.load(copied / "probe.npz") as probe:
        recorded = dict(probe)
    np.savez(copied / "probe.npz", **recorded | {"output": -recorded["output"]})
    edit_manifest(copied, lambda manifest: manifest["files"].update({"probe.npz": file_hash(copied / "probe.npz")}))
    with pytest.raises(SetupError, match="other results on this processor"), load_models({"retriever": copied}):
        pass


def test_the_cache_key_follows_the_adapter_the_precision_and_the_exporter(tmp_path, monkeypatch):
    def name(checkpoint="claimwire/nli", precision="int8"):
        return cache.cached_bundle(tmp_path, "nli", checkpoint, precision).name

    names = {name(), name(), name("claimwire/spans"), name(precision="fp32")}
    monkeypatch.setattr(cache, "EXPORTER_VERSION", -1)
    assert len(names | {name()}) == 4


def test_bpr_s_two_encoders_share_a_bundle_and_each_reads_its_own_texts(tiny_checkpoint, tmp_path):
    questions, contexts = (str(tiny_checkpoint(f"retriever-{name}")) for name in ("questions", "contexts"))
    export_bundle("retriever", contexts, "fp32", tmp_path / "out", {"query": questions})
    ids = torch.tensor([load_vocabulary(contexts).frame("Ice melts.", 64)[0].ids])
    with load_models({"retriever": tmp_path / "out"}) as models, torch.no_grad():
        retriever = Retriever(models.encoder("retriever"), tmp_path / "corpus")
        found = asyncio.run(retriever.encode("Ice melts.")), asyncio.run(embed(retriever.model, ["Ice melts."]))[0]
        for ours, kind, name in zip(found, (DPRQuestionEncoder, DPRContextEncoder), (questions, contexts), strict=True):
            expected = kind.from_pretrained(name)(ids).pooler_output[0]
            np.testing.assert_allclose(ours, [expected / expected.norm()] * 2, atol=1e-4)


def test_a_part_that_was_altered_is_refused(tiny_bundle, tmp_path):
    copied = shutil.copytree(tiny_bundle("nli"), tmp_path / "copied")
    (copied / "reranker" / "model.onnx").write_bytes(b"")
    with pytest.raises(SetupError, match="reranker is damaged"):
        Bundle.open(copied, "nli")
