"""claimwire corpus"""

import typer

from claimwire_cli import options

app = typer.Typer(help="Fill and inspect a corpus of evidence.", no_args_is_help=True)


@app.command()
def add(
    inputs: options.Inputs,
    corpus: options.Corpus = None,
    server: options.Server = None,
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    as_json: options.Json = False,
) -> None:
    """Add documents, and create the corpus if need be. A known id replaces its document."""
    from claimwire_cli.adding import add_inputs
    from claimwire_cli.connection import open_client
    from claimwire_cli.output import print_json

    totals, failed = add_inputs(inputs, lambda: open_client(["retriever"], server, corpus, bundles, precision))
    if as_json:
        print_json(totals)
    elif totals.HasField("corpus"):
        print(
            f"{totals.added:,} added, {totals.replaced:,} replaced, {totals.unchanged:,} unchanged, {failed:,} failed. "
            f"The corpus holds {totals.corpus.documents:,} documents in {totals.corpus.passages:,} passages."
        )
    if failed:
        raise typer.Exit(1)


@app.command()
def info(
    corpus: options.Corpus = None,
    server: options.Server = None,
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    as_json: options.Json = False,
) -> None:
    """Show a corpus's size, revision and encoder."""
    from claimwire_cli.connection import open_client
    from claimwire_cli.folders import DEMO_CORPUS, corpus_folder
    from claimwire_cli.output import print_json
    from claimwire_cli.terminal import printable
    from claimwire_server.errors import InputError

    if corpus not in (None, DEMO_CORPUS) and not corpus_folder(corpus).exists():
        raise InputError(f"there is no corpus at {corpus}. Create it with `claimwire corpus add`.")
    with open_client(["retriever"], server, corpus, bundles, precision) as client:
        found = client.corpus_info()
    if as_json:
        print_json(found)
        return
    place = "the starter corpus (model-written)" if corpus == DEMO_CORPUS else server or corpus_folder(corpus)
    rows = {
        "corpus": place,
        "documents": f"{found.documents:,}",
        "passages": f"{found.passages:,}",
        "revision": found.revision,
    }
    for name, value in (rows | {"encoder": found.encoder or "none yet"}).items():
        print(f"{name:>10}  {printable(str(value))}")
