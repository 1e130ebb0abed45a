"""What all compiled code shares: how it is compiled, cached and threaded, and its randomness."""
