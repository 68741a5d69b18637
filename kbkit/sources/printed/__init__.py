"""A PDF places letters and lines on pages. These modules find the blocks that they make."""
