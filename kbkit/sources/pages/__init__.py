"""HTML to text: what a page shows, its blocks, and which of them are its main text."""
