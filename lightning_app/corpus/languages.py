"""One name for each language, so that `en` and `English` find the same cuts."""

NAMES = {
    "zh": "chinese",
    "de": "german",
    "en": "english",
    "no": "norwegian",
    "nb": "norwegian",
    "ru": "russian",
    "es": "spanish",
    "sv": "swedish",
}


def language_name(text: str) -> str:
    text = text.strip().lower()
    return NAMES.get(text, text)
