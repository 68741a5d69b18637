"""Lucene indexes, read and written by Pyserini's own engine, Anserini."""
