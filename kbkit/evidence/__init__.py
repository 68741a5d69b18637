"""Hits to ranked passages."""
