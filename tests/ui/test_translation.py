import runpy
from string import Formatter

import pytest
from qgis.PyQt.QtCore import QCoreApplication

from aftermap import ROOT
from aftermap.i18n import install_translator, tr
from aftermap.processing.oneclick import OneClick

tool = runpy.run_path(str(ROOT / "tools/translate.py"))
CHINESE = {
    text: translation for text, translation in tool["read"](ROOT / "i18n/aftermap_zh_CN.ts").items() if translation
}


def placeholders(text):
    return sorted((name, form) for _, name, form, _ in Formatter().parse(text) if name is not None)


def test_translations_keep_their_placeholders():
    assert [text for text, translation in CHINESE.items() if placeholders(text) != placeholders(translation)] == []


def test_texts_are_collected_from_code_styles_and_the_graph():
    assert {"Start the review", "Other class", "Summary"} <= set(tool["texts"]())


@pytest.mark.parametrize("locale", ["zh-Hans", "zh_CN", "zh"])
def test_the_compiled_catalogue_is_current_and_loads_for_chinese(locale):
    translator = install_translator(locale)
    try:
        assert {text: tr(text) for text in CHINESE} == CHINESE
        assert OneClick().parameterDefinition("buildings").description() == "建筑物"
    finally:
        QCoreApplication.removeTranslator(translator)


def test_other_languages_stay_english():
    assert install_translator("de").isEmpty() and tr("Collapsed") == "Collapsed"
