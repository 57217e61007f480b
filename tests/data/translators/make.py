"""Trains the two toy models in this folder, which know only SENTENCES, and saves them as published.

It needs an environment of its own, with torch, transformers and sentencepiece.
"""

import json
import shutil
from pathlib import Path

import sentencepiece
import torch
import transformers

HERE = Path(__file__).parent
SENTENCES = json.loads((HERE / "sentences.json").read_text("utf-8"))
SHAPE = {
    "d_model": 32,
    "max_position_embeddings": 256,
    "scale_embedding": True,
    "dropout": 0.1,
    **{f"{side}_layers": 2 for side in ("encoder", "decoder")},
    **{f"{side}_attention_heads": 2 for side in ("encoder", "decoder")},
    **{f"{side}_ffn_dim": 32 for side in ("encoder", "decoder")},
    **{f"{side}_layerdrop": 0.0 for side in ("encoder", "decoder")},
}


def pieces(path):
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(text for row in SENTENCES for text in row[1:]),
            model_writer=file,
            vocab_size=70,
            hard_vocab_limit=False,
            normalization_rule_name="identity",
            character_coverage=1,
        )
    model = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return model.id_to_piece(list(range(3, len(model))))


def write(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False), "utf-8")
    return str(path)


def numbered(tokens):
    return {token: number for number, token in enumerate(tokens)}


def train(model, tokenizer, folder):
    samples = []
    for language, text, english in SENTENCES:
        tokenizer.src_lang = language
        samples.append(tokenizer(text, text_target=english, return_tensors="pt"))
    optimiser = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(400):
        optimiser.zero_grad()
        sum(model(**sample).loss for sample in samples).backward()
        optimiser.step()
    model.save_pretrained(folder)
    (folder / "generation_config.json").unlink()


def marian(folder):
    tokens = ["</s>", "<unk>", *pieces(folder / "source.spm"), "<pad>"]
    shutil.copyfile(folder / "source.spm", folder / "target.spm")
    write(folder / "vocab.json", numbered(tokens))
    write(folder / "tokenizer_config.json", {"source_lang": "de+es", "target_lang": "en"})
    last = len(tokens) - 1
    config = transformers.MarianConfig(
        vocab_size=len(tokens),
        pad_token_id=last,
        decoder_start_token_id=last,
        activation_function="swish",
        **SHAPE,
    )
    model = transformers.MarianMTModel(config)
    # As in the published models, whose decoder starts from zeros.
    model.get_input_embeddings().weight.data[last] = 0
    model.get_input_embeddings().weight.register_hook(
        lambda grad: grad.index_fill(0, torch.tensor(last), 0)
    )
    train(model, transformers.MarianTokenizer.from_pretrained(folder), folder)


def m2m(folder):
    model_file = folder / "sentencepiece.bpe.model"
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *pieces(model_file)]
    vocabulary = write(folder / "vocab.json", numbered(tokens))
    tokenizer = transformers.M2M100Tokenizer(vocabulary, str(model_file), tgt_lang="en")
    tags = sorted(tokenizer.lang_token_to_id, key=tokenizer.lang_token_to_id.get)
    write(folder / "special_tokens_map.json", {"additional_special_tokens": tags})
    config = transformers.M2M100Config(vocab_size=len(tokens) + len(tags) + 8, **SHAPE)
    train(transformers.M2M100ForConditionalGeneration(config), tokenizer, folder)


if __name__ == "__main__":
    torch.manual_seed(0)
    for name, make in ("opus-mt", marian), ("m2m-100", m2m):
        shutil.rmtree(HERE / name, ignore_errors=True)
        (HERE / name).mkdir()
        make(HERE / name)
