"""One name for each language, so that `en` and `English` find the same cuts."""

import unicodedata

UNKNOWN = "unknown"
# CoMeDi's languages, then the others that the lemmatiser knows well.
CODES = dict(
    entry.split(":")
    for entry in """
    english:en german:de spanish:es russian:ru swedish:sv norwegian:nb chinese:zh
    albanian:sq armenian:hy bulgarian:bg catalan:ca czech:cs danish:da dutch:nl estonian:et
    finnish:fi french:fr galician:gl georgian:ka greek:el hindi:hi hungarian:hu icelandic:is
    indonesian:id irish:ga italian:it latin:la latvian:lv lithuanian:lt macedonian:mk malay:ms
    nynorsk:nn persian:fa polish:pl portuguese:pt romanian:ro slovak:sk slovene:sl swahili:sw
    tagalog:tl turkish:tr ukrainian:uk welsh:cy
    """.split()  # noqa: SIM905
)
NAMES = {code: name for name, code in CODES.items()} | {"no": "norwegian", "": UNKNOWN}


def language_name(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).strip().rstrip(".").lower()
    return NAMES.get(text.replace("_", "-").partition("-")[0], text)  # en-GB is English
