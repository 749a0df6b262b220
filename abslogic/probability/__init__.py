"""Kido's abstractive probability: a formula is as probable as the data that support it."""
