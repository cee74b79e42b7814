import itertools

import numpy as np
import pytest
import torch

from quoth import Quoth, Settings
from quoth.documents.examples import Example
from quoth.learning import course, learn, report, training
from quoth.learning.course import Batch
from quoth.learning.export import export
from quoth.learning.network import loaded
from quoth.models.hub import checkpoint
from quoth.models.learned import TAGGER, TUNED
from quoth.models.t5 import T5
from quoth.models.tagger import Tagger

SMALL = "google/flan-t5-small"


@pytest.fixture(params=[False, True], ids=["float32", "bfloat16"])
def network(request, monkeypatch):
    monkeypatch.setattr("quoth.learning.network._has_bfloat16", lambda device: request.param)
    return loaded(checkpoint(SMALL), Settings(threads=1, reader_device="cpu"))


@pytest.fixture
def lessons(teacher):
    texts = ["Ann Lee signed.", "In May, after a long wait, the lease was signed by Ann Lee."]
    return [teacher.lessons(Example("Who signed?", text, ("Ann Lee",), "spans"))[0] for text in texts]


def test_training_ends_when_time_is_up_with_a_lower_loss(network, lessons, teacher, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "time", type("Clock", (), {"monotonic": itertools.count().__next__}))
    trainer = training.Trainer(network, tmp_path / "checkpoint")
    shares = list(trainer.train(itertools.repeat(Batch(lessons, 0.01)), 4, teacher.vocabulary))
    assert shares == [0.25, 0.5, 0.75, 1]
    assert trainer.state.losses[-1] < trainer.state.losses[0]


@torch.no_grad()
def test_the_exported_model_writes_and_tags_as_the_trained_one(network, lessons, tmp_path):
    draw = torch.Generator().manual_seed(0)
    for name, parameter in network.learnable().items():
        parameter += (0.05 if name.startswith("head.") else 0.002) * torch.randn(parameter.shape, generator=draw)
    with network.precision():
        states, mask = network.encode(lessons)
        tags = network.head(states, mask)[0, : len(lessons[0].source)].float()
        [(reply, _), _] = network.write(states, mask, 8)
    export(network, checkpoint(SMALL), tmp_path)

    [exported] = Tagger(tmp_path / TAGGER, 1).logits([lessons[0].source])
    assert np.corrcoef(exported.ravel(), tags.numpy().ravel())[0, 1] > 0.9
    t5 = T5(Settings(threads=1), folder=tmp_path / TUNED)
    assert t5.decode(reply) in [beam.text for beam in t5.generate([lessons[0].prompt], 3, 8)[0]]


def test_a_few_held_out_examples_do_not_reject_a_model(orders, monkeypatch):
    """The real small model, with its assessment turned into a failure until every example has been held out."""
    result, few = report.result, course.general()[:2]

    def harsh(kind, outcomes):
        return result(kind, outcomes).model_copy(update={"used": len(outcomes) == 20})

    monkeypatch.setattr(report, "result", harsh)
    monkeypatch.setattr(course, "general", lambda: few)
    found = learn(orders(20), "tuned", reader="google/flan-t5-small", passes=1, threads=1)
    assert (found.results["spans"].examples, found.trained_on) == (20, 15)
    assert "spans" in Quoth(learned="tuned").learned.manifest.skills
