"""A checkpoint's tokenizer, set up for pairs of users' text."""

from tokenizers import Tokenizer

from kbkit.models.checkpoint import Checkpoint
from kbkit.models.sharing import loaded_once


def token_limit(checkpoint: Checkpoint, wanted: int) -> int:
    # RoBERTa and its kin number their positions from 2, and so hold 514 for 512 tokens.
    positions: int = checkpoint.config.get("max_position_embeddings", wanted)
    return min(wanted, positions - positions % 8)


@loaded_once(4)
def load_tokenizer(checkpoint: Checkpoint, limit: int) -> Tokenizer:
    """A tokenizer that cuts a pair to `limit` tokens, from the end of its longer text."""
    file = checkpoint.folder / "tokenizer.json"
    if file.exists():
        tokenizer = Tokenizer.from_file(str(file))
    else:
        from transformers import AutoTokenizer

        loaded = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
        tokenizer = loaded.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(limit)
    tokenizer.encode_special_tokens = True  # A typed "[SEP]" is text like any other.
    return tokenizer
