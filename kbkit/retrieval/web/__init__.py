"""Web search as a knowledge base: each result is a document, and its snippet the text."""
