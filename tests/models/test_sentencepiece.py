import json

import sentencepiece

from kbkit.models.checkpoint import Checkpoint
from kbkit.models.tokenizer import load_tokenizer


def test_a_tokenizer_that_has_only_a_sentencepiece_model_is_read(save, tmp_path):
    """The encoder of Decker's paper preset comes so."""
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["otters eat fish", "fish swim", "otters swim"]),
        model_prefix=str(tmp_path / "spm"),
        vocab_size=30,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    save("config.json", json.dumps(config := {"model_type": "deberta-v2"}))
    tokenizer = load_tokenizer(Checkpoint("tiny", tmp_path, "1", config), 32)
    pieces = tokenizer.encode("otters swim", add_special_tokens=False).tokens
    assert "".join(pieces) == "▁otters▁swim"
