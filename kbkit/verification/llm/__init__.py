"""A language model as the verifier, on any server that speaks OpenAI's chat protocol."""
