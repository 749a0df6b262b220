"""One module for each statement, named after its keyword.

A module is imported when its statement is first used, so logic alone starts without the libraries
that tables need. `abslogic.script.registry` says what a module must hold.
"""
