"""Decoding, against the tokenizers package."""

import random

import numpy
import pytest
import tdscope
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

TEXTS = [
    "The tide at Köln is 三 metres high, isn't it?\n\tWe're not sure ... 🌊🌊",
    "I do not think they've  measured it ' twice ' !",
] * 3
SPECIAL = ["<unk>", "<s>", "<｜end of turn｜>"]  # noqa: RUF001
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]


def trained(model, trainer, splitter, decoder, **settings):
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer, tokenizer.decoder = splitter, decoder
    tokenizer.train_from_iterator(TEXTS, trainer(special_tokens=SPECIAL, show_progress=False, **settings))
    tokenizer.add_tokens(["  ", "naïve"])
    return tokenizer


def byte_level():
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    splitter = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return trained(
        models.BPE(), trainers.BpeTrainer, splitter, decoders.ByteLevel(), vocab_size=310, initial_alphabet=alphabet
    )


def space_marker(scheme="always"):
    splitter, decoder = pre_tokenizers.Metaspace(prepend_scheme=scheme), decoders.Metaspace(prepend_scheme=scheme)
    return trained(models.Unigram(), trainers.UnigramTrainer, splitter, decoder, vocab_size=60, unk_token="<unk>")


def byte_fallback():
    pieces = [*SPECIAL, *BYTES, *"▁Theatid", *(f"▁{word}" for word in TEXTS[1].split())]
    vocabulary = {piece: place for place, piece in enumerate(dict.fromkeys(pieces))}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], byte_fallback=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    tokenizer.decoder = decoders.Sequence(steps)
    return tokenizer


def word_piece(cleanup=True):
    splitter, decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece(cleanup=cleanup)
    return trained(models.WordPiece(unk_token="<unk>"), trainers.WordPieceTrainer, splitter, decoder, vocab_size=90)


def word_ends(decoder):
    splitter = pre_tokenizers.Whitespace()
    return trained(models.BPE(), trainers.BpeTrainer, splitter, decoder, vocab_size=90, end_of_word_suffix="</w>")


KINDS = {
    "byte-level": byte_level,
    "space marker": space_marker,
    "space marker, never first": lambda: space_marker("never"),
    "byte fallback": byte_fallback,
    "WordPiece": word_piece,
    "WordPiece, as it is": lambda: word_piece(False),
    "word ends": lambda: word_ends(decoders.BPEDecoder("</w>")),
    "no decoder": lambda: word_ends(None),
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_ids_decode_as_the_tokenizers_package_decodes_them(kind, tmp_path):
    tokenizer = KINDS[kind]()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    dice = random.Random(0)
    real = [tokenizer.encode(text).ids for text in TEXTS[:2]]
    cut = [ids[dice.randrange(len(ids) - 9) :][:9] for ids in real * 30]
    made_up = [dice.choices(range(tokenizer.get_vocab_size()), k=12) for _ in range(150)]
    sequences = {f"s{place}": ids for place, ids in enumerate(real + cut + made_up)}
    numpy.savez(tmp_path / "ids.npz", **sequences)
    data = tdscope.open(tmp_path / "ids.npz")
    for key, ids in sequences.items():
        read = data.tokens(key, tokenizer=tmp_path)
        assert read.text == tokenizer.decode(ids, skip_special_tokens=False), ids
        assert [token.id for token in read] == ids
        assert "".join(token.text for token in read) == read.text


def test_values_align_to_the_end_and_bad_input_only_warns(tmp_path):
    byte_level().save(str(tmp_path / "tokenizer.json"))
    numpy.savez(tmp_path / "batch.npz", input_ids=[[1, 50, 60], [1, -100, 60]], ratio=[[1.0, 2.0], [3.0, 4.0]])
    data = tdscope.open(tmp_path / "batch.npz")
    with pytest.warns(tdscope.Warning, match="1 of 3 ids"):
        read = data.tokens("input_ids", 1, tokenizer=tmp_path, show="2 * ratio")
    assert [token.shown["2 * ratio"] for token in read] == [None, 6, 8]
    assert (read[0].special, read[1].text, read.row) == (True, None, [1])
    with pytest.warns(tdscope.Warning, match="not a Hugging Face tokenizer"):
        assert [token.id for token in data.tokens("input_ids", 0, tokenizer=tmp_path / "batch.npz")] == [1, 50, 60]
