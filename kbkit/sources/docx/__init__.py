"""The XML inside a Word file: its styles, numbering, runs of text and equations."""
