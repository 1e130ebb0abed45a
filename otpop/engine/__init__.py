"""The compiled loop in which agents speak and learn: arrays in, arrays out."""
