"""From text to terms and back: folding, segmenting, counting, and snippets on the original text."""
