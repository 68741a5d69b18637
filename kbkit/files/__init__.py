"""Finding, downloading, unpacking and decoding an input, and writing an output safely."""
