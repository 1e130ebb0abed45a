"""`python -m otpop` is the `otpop` command."""

from otpop.cli import main

main()
