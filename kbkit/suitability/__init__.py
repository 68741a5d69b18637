"""How well a knowledge base fits a claim set."""
