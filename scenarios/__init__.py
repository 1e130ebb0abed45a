"""Runnable studies, one a script. Each sets `scenario`, and `otpop run NAME` runs it."""
