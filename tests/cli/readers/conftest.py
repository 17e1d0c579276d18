import pytest

from claimwire_cli.readers import Reading


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")

    def read_file(name, content, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(Reading([str(folder / name)], **options).items())

    return read_file
