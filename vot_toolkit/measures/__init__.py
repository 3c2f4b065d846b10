"""The arithmetic that the protocols' scores share, as pure functions of arrays."""
