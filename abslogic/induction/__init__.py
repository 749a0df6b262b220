"""Rules from rows, after Ontañón, Dellunde, Godo and Plaza."""
