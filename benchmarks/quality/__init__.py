"""How well the product ranks, stops, classifies and finds duplicates, beside its peers."""
