"""Text to formulas and statements."""
