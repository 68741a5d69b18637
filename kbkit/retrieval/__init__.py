"""Queries to ranked documents."""
