"""What all statements share: their registry, their inputs, and running a text of them."""
