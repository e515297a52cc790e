"""Embeddings: the pretrained model that makes them, and the file that keeps them."""
