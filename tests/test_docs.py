"""Every Python and TOML example in the manual runs, beside the manual's own example table."""

import re
import runpy
from pathlib import Path

import pytest

import otpop

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


EXAMPLES = [
    pytest.param(language, text, id=f"{page.stem}-{language}-{number}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for language in ("python", "toml")
    for number, text in enumerate(blocks(page, language))
]


@pytest.mark.parametrize(("language", "text"), EXAMPLES)
def test_example(language, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("codas.csv").write_text(blocks(ROOT / "docs/formats.md", "csv")[0], "utf-8")
    example = Path(f"example.{language}")
    example.write_text(text, "utf-8")
    if language == "python":
        runpy.run_path(str(example), run_name="__main__")
    else:
        otpop.Population(otpop.load_scenario(example)).step()
