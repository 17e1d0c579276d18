"""The arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from claimwire_protos import limits
from claimwire_server.errors import InputError
from claimwire_training.catalog import DEFAULT_CHECKPOINTS

ALL_MODELS = ",".join(DEFAULT_CHECKPOINTS)


class Precision(StrEnum):
    INT8 = "int8"
    FP32 = "fp32"


class Device(StrEnum):
    CPU = "cpu"


class Role(StrEnum):
    EXTRACTOR = "extractor"
    VERIFIER = "verifier"
    GENERATOR = "generator"


class Extractor(StrEnum):
    SPANS = "spans"
    PROMPTS = "prompts"


class Verifier(StrEnum):
    NLI = "nli"
    GPT2 = "gpt2"


class Explainer(StrEnum):
    QUOTES = "quotes"


MODELS_OF = {
    Role.EXTRACTOR: [model.value for model in Extractor],
    Role.VERIFIER: [model.value for model in Verifier],
    Role.GENERATOR: ["generator"],
}

Inputs = Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders or URLs, or - for standard input.")]
File = Annotated[str | None, Option("--file", metavar="FILE", help="JSON Lines, or text with one on each line.")]
Corpus = Annotated[str | None, Option(metavar="DIR", help="A corpus folder, or demo. By default, your own corpus.")]
Server = Annotated[str | None, Option(metavar="ADDRESS", help="Use a running server instead of starting one.")]
Json = Annotated[bool, Option("--json", help="Print one line of JSON for each item.")]
Bundles = Annotated[
    list[str] | None, Option("--model", metavar="MODEL=BUNDLE", help="Use your own bundle for a model.")
]
Models = Annotated[str, Option(metavar="NAMES", help="Model names, with commas between them.")]
MaxClaims = Annotated[int, Option(min=1, max=limits.MAX_CLAIMS, help="At most this many claims for each story.")]
Data = Annotated[list[Path], Option(exists=True, help="A data set's file or folder. Repeat it for several.")]
PrecisionOption = Annotated[Precision, Option(help="The precision of the default models.")]
DeviceOption = Annotated[Device, Option(help="Where the models run.")]
ExtractorOption = Annotated[Extractor, Option(help="The model that finds the claims.")]
VerifierOption = Annotated[Verifier, Option(help="The model that judges the evidence.")]
ExplainerOption = Annotated[Explainer, Option(help="How a verdict is explained.")]


def model_name(name: str) -> str:
    if name not in DEFAULT_CHECKPOINTS:
        raise InputError(f"there is no model called {name!r}. The models are {', '.join(DEFAULT_CHECKPOINTS)}.")
    return name


def model_of(role: Role, name: str) -> str:
    if name not in MODELS_OF[role]:
        raise InputError(f"the {role} can be {' or '.join(MODELS_OF[role])}, not {name}")
    return name


def model_names(listed: str) -> list[str]:
    return list(dict.fromkeys(model_name(name.strip()) for name in listed.split(",")))


def own_bundles(pairs: list[str] | None) -> dict[str, Path]:
    bundles = {}
    for pair in pairs or []:
        name, _, folder = pair.partition("=")
        if not folder:
            raise InputError(f"--model takes MODEL=BUNDLE, not {pair!r}")
        bundles[model_name(name)] = Path(folder).expanduser()
    return bundles
