"""A knowledge base on disk: the manifest, its shards and atomic commits."""
