"""Text to words, terms, sentences, passages and dates."""
