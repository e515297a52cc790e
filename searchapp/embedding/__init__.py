"""Pretrained sentence vectors: the model that makes them, and the file that keeps them."""
