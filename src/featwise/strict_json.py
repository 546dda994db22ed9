"""JSON that any parser reads."""

import json
import math


def to_json(value: object) -> str:
    """Return strict JSON: NumPy values become plain ones, and NaN and infinity become null."""
    return json.dumps(_jsonable(value), indent=2, ensure_ascii=False)


def _jsonable(value: object) -> object:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
