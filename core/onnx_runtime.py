"""ONNX Runtime, with its reports to Microsoft turned off."""

import os
from typing import Any


def onnx_runtime() -> Any:
    # It reads this as it loads. The call below is for when it has.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    return onnxruntime
