"""Opening, building and changing knowledge bases."""
