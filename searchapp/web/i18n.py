"""English and Simplified Chinese, as the browser asks or the user chooses."""

from functools import cache
from importlib.resources import files
from io import BytesIO

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import Flask, request
from flask_babel import Babel, Domain, get_translations

from searchapp.errors import Message

LANGUAGES = ("en", "zh")
CATALOGUE = files("searchapp.web") / "translations" / "zh.po"


def language() -> str:
    if (chosen := request.cookies.get("language", "")) in LANGUAGES:
        return chosen
    asked = (tag[:2].lower() for tag, quality in request.accept_languages if quality)
    return next((tag for tag in asked if tag in LANGUAGES), "en")


@cache
def _chinese() -> Translations:
    compiled = BytesIO()
    with CATALOGUE.open("rb") as source:
        write_mo(compiled, read_po(source))
    return Translations(BytesIO(compiled.getvalue()))


class _CompiledInMemory(Domain):  # type: ignore[misc]
    """An installed package's folder may be read-only, so no .mo file is written."""

    def get_translations(self) -> NullTranslations:
        return _chinese() if language() == "zh" else NullTranslations()


def translate(message: str) -> str:
    """A sentence from the layers below, which know only English."""
    if not isinstance(message, Message):
        return str(get_translations().gettext(message)) if message else ""
    template: str = get_translations().gettext(message.template)
    values = {name: translate(v) if isinstance(v, Message) else v for name, v in message.values.items()}
    return template % values if values else template


def install(app: Flask) -> None:
    Babel(app, locale_selector=language).domain_instance = _CompiledInMemory()
    _chinese()
