import pytest

from quoth.models.hub import checkpoint
from quoth.models.t5 import Vocabulary
from quoth.tools.reader.alignment import Aligner


@pytest.mark.parametrize("name", ["São Paulo", "Reykjavík", "Łódź", "Nguyễn Văn An", "Tromsø", "Zürich"])
def test_a_name_is_found_as_t5_spells_it(name):
    respell, text = Vocabulary(checkpoint("google/flan-t5-small")).respell, f"It was signed in {name} last May."
    assert Aligner(text, "", respell).find(respell(name)).of(text) == name
