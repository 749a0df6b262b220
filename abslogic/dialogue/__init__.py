"""Parties that keep their rows and learn one theory by sending rules."""
