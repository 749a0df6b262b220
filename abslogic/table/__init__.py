"""Tables in memory: typed columns, sets of rows as bits, and the roles of columns."""
