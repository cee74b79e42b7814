import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from quoth import Settings
from quoth.config import load_settings
from quoth.models.encoder import Encoder
from quoth.models.hub import checkpoint

TEXTS = ["She has had a pacemaker since the spring of 2019, and it was checked last week.", "No.", "The rent is due."]


def test_the_int8_encoder_agrees_with_transformers_in_a_padded_batch():
    folder = checkpoint(Settings().encoder, "encoder")
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    with torch.inference_mode():
        means = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0).numpy() for text in TEXTS]
    vectors = Encoder(load_settings()).embed_documents(TEXTS)
    assert all(np.dot(v, mean) / np.linalg.norm(mean) > 0.96 for v, mean in zip(vectors, means, strict=True))
