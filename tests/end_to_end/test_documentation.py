"""The examples in the docs, run as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from claimwire_cli.demo import SAMPLE_FEED

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STORY = "Almost all of the world's glaciers are growing, the Averly Coastal Institute said on Monday."


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def python(code, folder):
    return subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], cwd=folder, encoding="utf-8")


def test_the_readme_s_commands_and_its_program_work_one_after_the_other(cli, tmp_path):
    shutil.copy(SAMPLE_FEED, tmp_path / "news.rss")
    shutil.copy(SAMPLE_FEED.with_name("corpus.jsonl"), tmp_path / "evidence.jsonl")
    (tmp_path / "story.html").write_text(f"<html><body><article><p>{STORY}</p></article></body></html>")
    (commands,), (program,) = blocks("README.md", "sh"), blocks("README.md", "python")
    runs = [cli(*shlex.split(line)[1:], cwd=tmp_path) for line in commands.splitlines()]
    assert [run.returncode for run in runs] == [0] * len(runs)
    assert "REFUTED" in runs[1].stdout
    assert "The MMR vaccine causes autism" in (tmp_path / "report.html").read_text("utf-8")
    assert python(program, tmp_path).startswith("VERDICT_REFUTES")


def test_the_readme_shows_what_the_demo_prints(cli, tmp_path):
    def wording(text):
        """int8 rounds a little differently on other processors."""
        return " ".join(re.sub(r"\d+%", "", text).split())

    (shown,) = blocks("README.md", "text")
    assert wording(shown) in wording(cli("demo", "--report", tmp_path / "report.html").stdout)


def test_the_programs_on_the_api_page_run(tmp_path):
    plain, streaming = (python(code, tmp_path) for code in blocks("docs/api.md", "python"))
    assert "VERDICT_REFUTES" in plain
    assert streaming.startswith("STATUS_OK")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
