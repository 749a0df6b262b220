"""The truth of a formula in each row of a table, under K."""
