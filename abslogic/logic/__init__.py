"""Formulas against all valuations: one SAT solver, and explanations of what it finds."""
