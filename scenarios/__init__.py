"""Runnable studies, one a script; `otpop run NAME` runs one.

Each sets `scenario`, and may define `conclude(result)`, which gives its figure and its finding.
"""
