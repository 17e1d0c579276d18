"""Says which extra to install, before an import can fail."""

from importlib.util import find_spec

from claimwire_server.errors import SetupError

_SERVER = ("onnxruntime", "faiss", "tantivy", "tokenizers", "sentencex", "grpc_health")
_MODULES = {"server": _SERVER, "checkpoints": (*_SERVER, "torch", "transformers", "optimum", "peft")}


def require(part: str, purpose: str) -> None:
    if missing := next((module for module in _MODULES[part] if find_spec(module) is None), None):
        raise SetupError(
            f'{purpose} needs the cpu extra ({missing} is missing). In the checkout, run: pip install ".[cpu]"'
        )
