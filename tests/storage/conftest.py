import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file


@pytest.fixture(scope="session")
def cases(root):
    return root / "tests/cases"


@pytest.fixture
def learned_sample(cases):
    """Write a folder of format 1. The sample has the arrays' names and shapes; here they are filled to favour "no"."""

    def write(folder):
        manifest, panel, shapes = (
            json.loads((cases / f"learned-1/{name}.json").read_text()) for name in ("learned", "recurring", "arrays")
        )
        arrays = {name: np.zeros(*shape) for name, shape in shapes.items()}
        arrays["rarity"] += 1
        arrays["weights"][panel["features"].index("bias:"), panel["outcomes"].index("no")] = 3
        (model := Path(folder, manifest["model"])).mkdir(parents=True)
        shutil.copy(cases / "learned-1/recurring.json", model)
        save_file(arrays, model / "recurring.safetensors")
        manifest["sizes"] = {file.name: file.stat().st_size for file in model.iterdir()}
        Path(folder, "learned.json").write_text(json.dumps(manifest))
        return Path(folder)

    return write
