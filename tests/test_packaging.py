import re
import tomllib
from pathlib import Path

import otpop

ROOT = Path(__file__).parents[1]


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {
        ".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("otpop/**/__init__.py")
    }
    assert set(listed) == found | {"otpop.scenarios", "otpop.dashboards"}


def test_the_lock_names_only_the_public_index():
    hosts = set(re.findall(r"://([^/\"]+)", (ROOT / "uv.lock").read_text()))
    assert hosts <= {"pypi.org", "files.pythonhosted.org"}


def test_every_public_name_loads_and_is_documented():
    assert all(getattr(otpop, name).__doc__ for name in otpop.__all__)
