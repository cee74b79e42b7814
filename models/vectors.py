"""What the encoders give. Importing this loads no runtime."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def normed(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
