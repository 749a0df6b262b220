"""One module for each file format. `abslogic.io.registry` says what a module must hold."""
