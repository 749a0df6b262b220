"""Rules as arguments: which attacks which, and which are accepted."""
