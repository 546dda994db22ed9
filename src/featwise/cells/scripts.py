"""Writing systems that put no spaces between words: Chinese, Japanese, Thai, Lao, Khmer and Burmese."""

import re

UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f\U00020000-\U0002ffff]+"
)


def count_words(text: str) -> float:
    """Count a text's words, taking two characters for one where there are no spaces to go by."""
    if text.isascii():
        return len(text.split())
    return len(UNSPACED.sub(" ", text).split()) + sum(map(len, UNSPACED.findall(text))) / 2


def in_pairs(text: str) -> str:
    """Spell each run without spaces as words: its pairs of neighbouring characters, and each character with ``_``."""

    def pairs(match: re.Match[str]) -> str:
        run = match[0]
        return " ".join(["", *(run[i : i + 2] for i in range(len(run) - 1)), *(sign + "_" for sign in run), ""])

    return text if text.isascii() else UNSPACED.sub(pairs, text)
