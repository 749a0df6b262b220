"""Formulas against the stored valuations: tables, their readers, and bit columns."""
