import sys

import pytest

from otpop.cli import main


@pytest.fixture
def otpop_command(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds `codas.csv`; gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    table = "input,candidate,frequency,NoCoda,Max\npat,[bold]pat,30,1,0\npat,pa,10,0,1\n"
    (tmp_path / "codas.csv").write_text(table)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["otpop", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return command
